// Reads the columns that packing.c writes.

const DIGIT_VALUES = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((digit, value) => (DIGIT_VALUES[digit.charCodeAt(0)] = value));
const MORE_FOLLOW = 32;
let unpacked = new Float64Array(0);

// NaN stands for no value. The numbers can exceed 32 bits, so this multiplies where it might shift.
function unpackNumbers(text) {
  if (unpacked.length < text.length) unpacked = new Float64Array(2 * text.length);
  const numbers = unpacked;
  let count = 0;
  for (let at = 0; at < text.length; ) {
    let digit = DIGIT_VALUES[text.charCodeAt(at++)];
    const isOdd = digit & 1;
    let code = digit & (MORE_FOLLOW - 1);
    for (let scale = MORE_FOLLOW; digit >= MORE_FOLLOW; scale *= MORE_FOLLOW) {
      digit = DIGIT_VALUES[text.charCodeAt(at++)];
      code += (digit & (MORE_FOLLOW - 1)) * scale;
    }
    numbers[count++] = code === 0 ? NaN : isOdd ? (code - 1) / 2 : -code / 2;
  }
  return numbers.slice(0, count);
}

function unpackDegrees(text) {
  const degrees = unpackNumbers(text);
  for (let i = 0, sum = 0; i < degrees.length; i++) degrees[i] = (sum += degrees[i]) / 1e7;
  return degrees;
}

// In milliseconds since 1970.
function unpackTimes(text) {
  const times = unpackNumbers(text);
  for (let i = 0, step = 0, time = 0; i < times.length; i++) {
    if (!Number.isNaN(times[i])) times[i] = time += step += times[i];
  }
  return times;
}
