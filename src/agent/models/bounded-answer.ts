/** A stream spends some 300 bytes on a token, so this is several times the longest answer of any model. */
export const MAX_ANSWER_MIB = 128;
/** Of a refusal only the start is shown. */
const MAX_REFUSAL_BYTES = 1024 * 1024;

/** The same response with a body that ends: a refusal is cut, and an answer fails once `onTooLarge` has been told. */
export function boundedAnswer(response: Response, onTooLarge: () => void): Response {
  if (!response.body) return response;
  let size = 0;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      size += chunk.length;
      if (size > MAX_ANSWER_MIB * 1024 * 1024) {
        onTooLarge();
        throw new Error("the answer is too large");
      }
      next.enqueue(chunk);
      if (!response.ok && size > MAX_REFUSAL_BYTES) next.terminate();
    },
  });
  return new Response(response.body.pipeThrough(meter), response);
}
