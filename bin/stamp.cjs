const fs = require("node:fs");

const root = `${__dirname}/..`;

/**
 * Names the state of the sources that a bundle is made from. An installed package changes only with its version.
 * A clone changes with every `git pull`, so there the modification times count too, which `cp -a` keeps.
 * @param {string[]} folders The folders of the bundle's sources.
 * @returns {string}
 */
module.exports = function stampOf(folders) {
  const { version } = JSON.parse(fs.readFileSync(`${root}/package.json`, "utf8"));
  const watched = fs.existsSync(`${root}/.git`) ? ["package.json", ...folders] : [];
  return [version, ...watched.map((name) => fs.statSync(`${root}/${name}`).mtimeMs)].join(" ");
};
