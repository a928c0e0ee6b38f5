/** The values that the DOM library and Node's types declare. A name that is listed in vain does no harm. */
const FUNCTIONS = `
  CSS GPUBufferUsage GPUColorWrite GPUMapMode GPUShaderStage GPUTextureUsage WebAssembly addEventListener alert atob
  blur btoa cancelAnimationFrame cancelIdleCallback captureEvents clearInterval clearTimeout close confirm
  createImageBitmap dispatchEvent fetch focus getComputedStyle getSelection matchMedia moveBy moveTo open postMessage
  print prompt queueMicrotask releaseEvents removeEventListener reportError requestAnimationFrame requestIdleCallback
  resizeBy resizeTo scroll scrollBy scrollTo setInterval setTimeout stop structuredClone toString
`;

const FAMILIES =
  /^(Audio|CSS.|DOM|GPU|HTML|IDB|MIDI|Media.|Performance.|RTC|SVG|Speech|WebGL|WebTransport|XPath)|.(Element|Event|List|Node|Observer|Stream|Controller|Error)$/;

const VARIABLES = `
  AbortSignal AbstractRange Animation AnimationEffect AnimationTimeline Attr AuthenticatorAssertionResponse
  AuthenticatorAttestationResponse AuthenticatorResponse BarProp BaseAudioContext Blob BroadcastChannel
  ByteLengthQueuingStrategy CDATASection Cache CacheStorage CanvasCaptureMediaStreamTrack CanvasGradient CanvasPattern
  CanvasRenderingContext2D CaretPosition CharacterData Clipboard ClipboardItem CloseWatcher Comment CookieStore
  CookieStoreManager CountQueuingStrategy Credential CredentialsContainer Crypto CryptoKey CustomElementRegistry
  CustomStateSet DataTransfer DataTransferItem DigitalCredential Document DocumentFragment DocumentPictureInPicture
  DocumentTimeline DocumentType Element ElementInternals EncodedAudioChunk EncodedVideoChunk Event EventCounts
  EventSource EventTarget External File FileReader FileSystem FileSystemDirectoryEntry FileSystemDirectoryHandle
  FileSystemDirectoryReader FileSystemEntry FileSystemFileEntry FileSystemFileHandle FileSystemHandle FontFace
  FontFaceSet FormData FragmentDirective Gamepad GamepadButton GamepadHapticActuator Geolocation GeolocationCoordinates
  GeolocationPosition Headers Highlight HighlightRegistry History IdleDeadline Image ImageBitmap
  ImageBitmapRenderingContext ImageCapture ImageData ImageDecoder ImageTrack InputDeviceInfo IntersectionObserverEntry
  KeyframeEffect LargestContentfulPaint Location Lock LockManager MessageChannel MessagePort MimeType MimeTypeArray
  MutationRecord NamedNodeMap Navigation NavigationActivation NavigationDestination NavigationHistoryEntry
  NavigationPreloadManager NavigationTransition Navigator NavigatorLogin Node NodeFilter NodeIterator Notification
  OfflineAudioContext OffscreenCanvas OffscreenCanvasRenderingContext2D Option Origin Path2D PaymentAddress
  PaymentRequest PaymentResponse Performance PeriodicWave PermissionStatus Permissions PictureInPictureWindow Plugin
  PluginArray ProcessingInstruction PublicKeyCredential PushManager PushSubscription PushSubscriptionOptions Range
  ReadableStreamBYOBReader ReadableStreamBYOBRequest ReadableStreamDefaultReader RemotePlayback Request
  ResizeObserverEntry ResizeObserverSize Response Sanitizer Scheduler Screen ScreenOrientation ScrollTimeline Selection
  Serial SerialPort ServiceWorker ServiceWorkerContainer ServiceWorkerRegistration ShadowRoot SharedWorker SourceBuffer
  StaticRange Storage StorageManager StylePropertyMap StylePropertyMapReadOnly StyleSheet SubtleCrypto TaskSignal Text
  TextDecoder TextEncoder TextMetrics TextTrack TextTrackCue TimeRanges Touch TreeWalker URL URLPattern URLSearchParams
  UserActivation VTTCue VTTRegion ValidityState VideoColorSpace VideoDecoder VideoEncoder VideoFrame
  VideoPlaybackQuality ViewTimeline ViewTransition ViewTransitionTypeSet VisualViewport WGSLLanguageFeatures WakeLock
  WakeLockSentinel WebKitCSSMatrix WebSocket Window Worker Worklet WritableStreamDefaultWriter XMLDocument
  XMLHttpRequest XMLHttpRequestEventTarget XMLHttpRequestUpload XMLSerializer XSLTProcessor caches clientInformation
  closed console cookieStore crossOriginIsolated crypto customElements devicePixelRatio document
  documentPictureInPicture event exports external frames gc global history indexedDB innerHeight innerWidth
  isSecureContext length localStorage location locationbar menubar module navigation navigator onabort onafterprint
  onanimationcancel onanimationend onanimationiteration onanimationstart onauxclick onbeforeinput onbeforematch
  onbeforeprint onbeforetoggle onbeforeunload onblur oncancel oncanplay oncanplaythrough onchange onclick onclose
  oncommand oncontextlost oncontextmenu oncontextrestored oncopy oncuechange oncut ondblclick ondevicemotion
  ondeviceorientation ondeviceorientationabsolute ondrag ondragend ondragenter ondragleave ondragover ondragstart
  ondrop ondurationchange onemptied onended onerror onfocus onformdata ongamepadconnected ongamepaddisconnected
  ongotpointercapture onhashchange oninput oninvalid onkeydown onkeypress onkeyup onlanguagechange onload onloadeddata
  onloadedmetadata onloadstart onlostpointercapture onmessage onmessageerror onmousedown onmouseenter onmouseleave
  onmousemove onmouseout onmouseover onmouseup onoffline ononline onorientationchange onpagehide onpagereveal
  onpageshow onpageswap onpaste onpause onplay onplaying onpointercancel onpointerdown onpointerenter onpointerleave
  onpointermove onpointerout onpointerover onpointerrawupdate onpointerup onpopstate onprogress onratechange
  onrejectionhandled onreset onresize onscroll onscrollend onsecuritypolicyviolation onseeked onseeking onselect
  onselectionchange onselectstart onslotchange onstalled onstorage onsubmit onsuspend ontimeupdate ontoggle
  ontouchcancel ontouchend ontouchmove ontouchstart ontransitioncancel ontransitionend ontransitionrun
  ontransitionstart onunhandledrejection onunload onvolumechange onwaiting onwebkitanimationend
  onwebkitanimationiteration onwebkitanimationstart onwebkittransitionend onwheel opener orientation origin
  originAgentCluster outerHeight outerWidth pageXOffset pageYOffset parent performance personalbar process require
  scheduler screen screenLeft screenTop screenX screenY scrollX scrollY scrollbars self sessionStorage speechSynthesis
  status statusbar toolbar top visualViewport webkitURL window
`;

export type Clash = "constant" | "function" | "variable";

const CLASHES = new Map<string, Clash>([
  ...VARIABLES.trim()
    .split(/\s+/)
    .map((name): [string, Clash] => [name, "variable"]),
  ...FUNCTIONS.trim()
    .split(/\s+/)
    .map((name): [string, Clash] => [name, "function"]),
  ["name", "constant"],
]);

/** How a global of this name is already declared where declarations may be compiled, if it is. */
export function clashOf(name: string): Clash | undefined {
  return CLASHES.get(name) ?? (FAMILIES.test(name) ? "variable" : undefined);
}
