// Asks Pagefind. Logs are loaded only when articles run out, and rank below all of them.

import { root } from "./dom.js";

const UNSPACED = "\\u3040-\\u30ff\\u3400-\\u4dbf\\u4e00-\\u9fff\\uf900-\\ufaff";
const EACH_UNSPACED = new RegExp(`[${UNSPACED}]`, "g");
const ONLY_UNSPACED = new RegExp(`^[${UNSPACED}]{2,}$`);
const RUSSIAN_ENDING = /(?<=[а-яё]{4})(ами|ями|ого|его|ому|ему|ыми|ими|[аяоеыиую][вйяеюмх]|[аяоеыиуюйь])(?![а-яё])/gi;
const BELOW_ARTICLES = 1e-9;

// The index is stemmed as English. Pagefind matches prefixes, so a Russian word goes without its ending.
function spelled(words) {
  const spaced = words.replace(EACH_UNSPACED, " $& ");
  if (ONLY_UNSPACED.test(words)) return `"${spaced.trim()}"`;
  return words.startsWith('"') ? spaced : spaced.replace(RUSSIAN_ENDING, "");
}

export async function openFinder() {
  const folder = new URL("-/search/", root);
  const shards = await (await fetch(new URL("shards.json", folder), { cache: "no-cache" })).json();
  const pathOf = (shard) => `${folder.pathname}${shard}/`;
  const first = shards.articles.shift() ?? shards.logs.shift();
  if (!first) return { search: async () => ({ results: [], complete: true }), tags: async () => [] };

  const { createInstance } = await import(`${pathOf(first)}pagefind.js`);
  const options = { language: "en", metaCacheTag: "0" };
  const pagefind = createInstance({ ...options, basePath: pathOf(first), noWorker: true });
  await pagefind.init();
  const merge = (names, indexWeight) =>
    Promise.all(names.map((name) => pagefind.mergeIndex(pathOf(name), { ...options, indexWeight })));
  await merge(shards.articles, 1);
  let logs = shards.logs.length ? null : Promise.resolve();

  async function search(words, filters, wanted) {
    const asked = spelled(words) || null;
    let { results } = await pagefind.search(asked, { filters });
    if (!results.length && asked?.startsWith('"') && !words.startsWith('"')) {
      ({ results } = await pagefind.search(asked.slice(1, -1), { filters }));
    }
    const logsCount = !filters.tag && (filters.kind ?? "log") === "log";
    if (logs || !logsCount || results.length >= wanted) return { results, complete: !!logs || !logsCount };
    await (logs = merge(shards.logs, BELOW_ARTICLES));
    return search(words, filters, wanted);
  }

  return {
    search: async (...question) => (await logs, search(...question)),
    tags: async () => Object.keys((await pagefind.filters()).tag ?? {}),
  };
}

const SPACE_BESIDE_UNSPACED = new RegExp(`(?<=[${UNSPACED}，。、：；！？（）]) (?=[${UNSPACED}，。、：；！？（）])`, "g");
export const unspaced = (text) => text.replace(SPACE_BESIDE_UNSPACED, "");
