// Prints what Ajv finds wrong with each of a list of scenes, by the scene schema.

const Ajv = require("ajv/dist/2020");
const schema = require("../../docs/scene.schema.json");

// These two are for Visual Studio Code.
const keywords = ["allowComments", "allowTrailingCommas"];
const validate = new Ajv({ keywords, allowUnionTypes: true }).compile(schema);
const scenes = require(process.argv[2]);
console.log(JSON.stringify(scenes.map((scene) => (validate(scene) ? [] : validate.errors))));
