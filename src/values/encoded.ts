/**
 * A value in the codec's text form: plain JSON when JSON can hold the value exactly, else `~` and JSON with tags.
 * It never holds a line break, a NUL or a lone surrogate, so any store or wire carries it unchanged.
 */
export type Encoded = string;

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
