// Elements, and numbers in words. Users' text enters the page only as textContent, or as a title.

const LONGEST_NAME = 96;

const byId = (id) => document.getElementById(id);

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function swatchOf(colour) {
  const swatch = element("span", "swatch");
  swatch.style.background = colour;
  return swatch;
}

// Long ids often differ only at their ends, so it is the middle that goes.
function shortened(name, longest = LONGEST_NAME) {
  const letters = [...name];
  if (letters.length <= longest) return name;
  return `${letters.slice(0, longest / 2 - 1).join("")}…${letters.slice(-longest / 2).join("")}`;
}

const FORMATS_BY_DECIMALS = [0, 1, 2].map((digits) => new Intl.NumberFormat("en", { maximumFractionDigits: digits }));
const numberText = (number, decimals = 0) => FORMATS_BY_DECIMALS[decimals].format(number);
const counted = (count, one, many) => `${numberText(count)} ${count === 1 ? one : many}`;
const lengthText = (metres) => (metres < 1000 ? `${numberText(metres)} m` : `${numberText(metres / 1000, metres < 1e5 ? 1 : 0)} km`);

function durationText(seconds) {
  if (seconds === null) return "";
  const [unit, size] = seconds < 120 ? ["s", 1] : seconds < 7200 ? ["min", 60] : seconds < 172800 ? ["h", 3600] : ["d", 86400];
  return `${numberText(seconds / size, 1)} ${unit}`;
}

const timeText = (milliseconds) => (Number.isNaN(milliseconds) ? null : new Date(milliseconds).toISOString().replace(".000", ""));
const minuteText = (milliseconds) => timeText(milliseconds).replace(/T(\d\d:\d\d).*/, " $1 UTC");
const toTheSecond = (time) => time?.replace(/\.\d+/, "");

function scoreText(score, unit) {
  if (typeof score !== "number") return score ?? "";
  return unit ? `${numberText(score, score < 100 ? 2 : 0)} ${unit}` : score.toFixed(6);
}
