// Prints the report of Khronos's validator on a .glb or .gltf file.

const { readFile } = require("node:fs/promises");
const path = require("node:path");
const { validateBytes } = require("gltf-validator");

const file = process.argv[2];
const bytesOf = async (name) => new Uint8Array(await readFile(name));
const externalResourceFunction = (uri) => bytesOf(path.join(path.dirname(file), decodeURIComponent(uri)));

bytesOf(file)
  .then((bytes) => validateBytes(bytes, { externalResourceFunction, maxIssues: 20 }))
  .then((report) => console.log(JSON.stringify(report)));
