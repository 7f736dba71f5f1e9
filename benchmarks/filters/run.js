// Runs one npm filter. Reads {words, pinyin, texts}, and prints the words found in each text.
const [modules, name] = process.argv.slice(2);
const load = (file) => require(require("path").resolve(modules, file));
const { words, pinyin, texts } = JSON.parse(require("fs").readFileSync(0, "utf8"));

const finders = {
  "mint-filter": () => {
    const mint = new (load(name).Mint)(words);
    return (text) => mint.filter(text, { replace: false }).words;
  },
  "sensitive-word-tool": () => {
    const tool = new (load(name).SensitiveWordTool)({ wordList: words });
    return (text) => tool.match(text);
  },
  // A search library. Given a word's pinyin, it finds any characters with those sounds.
  "pinyin-match": () => {
    const { match } = load(`${name}/lib/traditional.js`);
    return (text) => words.filter((word, at) => match(text, pinyin[at]));
  },
};

console.log(JSON.stringify(texts.map(finders[name]())));
