// The build points the guest's every use of these globals here, so a program that replaces one changes nothing for it.
const real = globalThis;

const json: Pick<JSON, "parse" | "stringify"> = { parse: real.JSON.parse, stringify: real.JSON.stringify };
const promise: PromiseConstructor = real.Promise;
const object: ObjectConstructor = real.Object;
const array: ArrayConstructor = real.Array;
const error: ErrorConstructor = real.Error;
const map: MapConstructor = real.Map;
const set: SetConstructor = real.Set;
const date: DateConstructor = real.Date;
const string: StringConstructor = real.String;
const number: NumberConstructor = real.Number;

export {
  array as Array,
  date as Date,
  error as Error,
  json as JSON,
  map as Map,
  number as Number,
  object as Object,
  promise as Promise,
  set as Set,
  string as String,
};
