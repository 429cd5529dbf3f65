// Searching and showing a user's text, in any script.

const RIGHT_TO_LEFT = "[\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc]+";
const RUNS = new RegExp(`${RIGHT_TO_LEFT}(?: +${RIGHT_TO_LEFT})*`, "g");

/** Fences off words that run from right to left, which would take a number beside them to their other side. */
export const isolated = (text) => text.replace(RUNS, "\u2068$&\u2069");

export const folded = (text) => text.normalize("NFKC").toLowerCase();

/** The words of a query, all of which a match must have, in any order. */
export const wordsIn = (query) => folded(query).split(/\s+/).filter(Boolean);

export const hasAll = (foldedText, words) => words.every((word) => foldedText.includes(word));
