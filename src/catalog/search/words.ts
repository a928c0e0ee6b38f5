/** Longer runs of letters are hashes and encoded data. */
const MAX_WORD_LENGTH = 64;

const RUN = /[\p{L}\p{N}\p{M}]+/gu;
const ASCII_RUN = /[A-Za-z0-9]+/g;
const BEYOND_ASCII = /[\u0080-\uffff]/;
const UNSPACED_LETTERS = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => `\\p{scx=${script}}`)
  .join("");
const UNSPACED = new RegExp(`([${UNSPACED_LETTERS}]+)`, "u");
/** Between `get` and `Row`, `HTTP` and `Server`, `top` and `10`; not inside `URLs`. */
const JOINT = /(?<=\p{Ll}|\p{N})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s$)\p{Ll})|(?<=\p{L}{2})(?=\p{N})/u;
const ACCENTS = /[\u0300-\u036f]/g;

/** English function words and the courtesies of a request. */
const STOP_WORDS = new Set(
  `a about above after again against all also am an and any anything are as at be because been before being below
  between both but by can could d did do does doing don down during each either else ever few for from further had has
  have having he hello her here hers him his hi how i if in into is it its itself just kindly let like ll m may me might
  more most much must my myself need no nor not of off on once only onto or other our ours out over own per please re s
  same shall she should so some something such t than thank thanks that the their theirs them then there these they this
  those through to too under until up upon us ve very via want was we were what when where whether which while who whom
  whose why will with within without would you your yours yourself`.split(/\s+/),
);

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

export function isUnspaced(word: string): boolean {
  return BEYOND_ASCII.test(word) && UNSPACED.test(word);
}

/** The stretches of letters and digits in a text. */
export function runsOf(text: string): string[] {
  return (BEYOND_ASCII.test(text) ? text.normalize("NFKC").match(RUN) : text.match(ASCII_RUN)) ?? [];
}

function fold(word: string): string {
  const lower = word.toLowerCase();
  return BEYOND_ASCII.test(lower) ? lower.normalize("NFD").replace(ACCENTS, "").normalize("NFC") : lower;
}

/** Each character and each pair of neighbours: with no dictionary, that is where the words of such a script are. */
function grams(text: string): string[] {
  const characters = [...text];
  return characters.flatMap((character, at) => (at === 0 ? [character] : [characters[at - 1] + character, character]));
}

function spacedWords(text: string): string[] {
  if (text === "" || text.length > MAX_WORD_LENGTH) return [];
  const whole = fold(text);
  if (whole === text && !/\d/.test(text)) return [whole];
  const parts = text.split(JOINT);
  return parts.length === 1 ? [whole] : [...parts.map(fold), whole];
}

/** The words of one run, without case or accents. `GitHub` gives `git`, `hub` and `github`. */
export function wordsOfRun(run: string): string[] {
  if (!isUnspaced(run)) return spacedWords(run);
  return run.split(UNSPACED).flatMap((piece, at) => (at % 2 === 1 ? grams(piece) : spacedWords(piece)));
}

/** A name without case or separators, so that `get-sum`, `get_sum` and `getSum` are one. */
export function nameKey(name: string): string {
  return fold(runsOf(name).join(""));
}
