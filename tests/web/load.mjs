// Before version 22, Node takes a .js file for a module only beside a package.json that says so.

import { readFileSync } from "node:fs";

export function load(name) {
  const source = readFileSync(new URL(`../../chanviz/web/${name}`, import.meta.url));
  return import(`data:text/javascript;base64,${source.toString("base64")}`);
}
