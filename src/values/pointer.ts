// The steps of a JSON Pointer (RFC 6901).

export function tokenOfKey(key: string): string {
  return key.replaceAll("~", "~0").replaceAll("/", "~1");
}

export function keyOfToken(token: string): string {
  return token.replaceAll("~1", "/").replaceAll("~0", "~");
}
