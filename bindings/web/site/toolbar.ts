// The controls around the viewer: choosing, editing, opening, saving and sharing a scene.

import { type Choice, TEXT_NAME, readAddress, writeAddress } from "./address.js";
import { Scene, type Viewer, builtInScenes } from "./native.js";
import { download, element, guarded, messageOf, pause, showMistake, tell } from "./page.js";

const SCENE_FILE = /\.jsonc?$/i;
const MODEL_FILE = /\.(urdf|xml|mjcf)$/i;
const PART_FILE = /\.(stl|obj|gltf|glb|bin|csv|tsv|txt|dump)$/i;
/** A text area is too slow to type in with more characters than this. */
const MAX_EDITED_LENGTH = 3_000_000;

function load({ name, bodies, settings, files }: Choice): Scene {
  return new Scene(name, bodies, settings, [...files.keys()], [...files.values()]);
}

/** The scene as one scene file, with its meshes and tables written out. */
function wholeText(choice: Choice): string {
  const scene = load({ ...choice, settings: [] });
  const text = scene.text();
  scene.free();
  return text;
}

/** The scene file as its author wrote it, if there is one. */
function ownText({ name, files }: Choice): string | undefined {
  const text = SCENE_FILE.test(name) ? new TextDecoder().decode(files.get(name)) : undefined;
  // The engine knows more encodings than the page does.
  return text?.match(/[\0\ufffd]/) ? undefined : text;
}

export class Toolbar {
  readonly #viewer: Viewer;
  readonly #builtIn = new Map(builtInScenes().map((scene) => [scene.name, scene]));
  readonly #list = element<HTMLSelectElement>("scene");
  readonly #bodies = element<HTMLInputElement>("bodies");
  readonly #editor = element<HTMLTextAreaElement>("text");
  /** The entry of the list that stands for a scene of the user's own. */
  readonly #own = new Option("", "");
  /** What is shown, unless that is a snapshot. */
  #choice: Choice | undefined;
  /** The files that the editor's text may name. */
  #files: Choice["files"] = new Map();

  constructor(viewer: Viewer) {
    this.#viewer = viewer;
    const entries = [...this.#builtIn.values()].map(
      ({ name, description }) => new Option(`${name}: ${description}`, name),
    );
    this.#own.hidden = true;
    this.#list.append(this.#own, ...entries);
    const picker = element<HTMLInputElement>("files");
    this.#list.onchange = guarded(() => this.#choose(undefined));
    this.#bodies.onchange = guarded(
      () => this.#bodies.reportValidity() && this.#choose(Number(this.#bodies.value) || undefined),
    );
    element("edit").onclick = guarded(() => this.#toggleEditor());
    element("run").onclick = guarded(() => this.#runText());
    this.#editor.onkeydown = guarded((key) => key.key === "Enter" && (key.ctrlKey || key.metaKey) && this.#runText());
    element("open").onclick = () => picker.click();
    picker.onchange = guarded(() => this.#open([...picker.files!]).finally(() => (picker.value = "")));
    element("save").onclick = guarded(() => this.#save());
    element("share").onclick = guarded(() => this.#share());
    onhashchange = () => this.followAddress();
    ondragover = (event) => event.preventDefault();
    ondrop = guarded((event) => {
      event.preventDefault();
      return this.#open([...event.dataTransfer!.files]);
    });
  }

  async followAddress(): Promise<void> {
    await guarded(async () => {
      const choice = await readAddress(location.hash);
      // A file in an address is text, which is worth mending in the editor.
      const text = ownText(choice);
      if (text !== undefined) this.#editor.value = text;
      this.#viewer.pause(choice.paused);
      this.#show(choice);
      if (text === undefined) this.#closeEditor();
    })(undefined);
  }

  #show(choice: Choice): void {
    const scene = load(choice);
    const warnings = scene.warnings();
    this.#viewer.show(scene);
    if (choice.materials) this.#viewer.setMaterials(choice.materials.friction, choice.materials.restitution);
    [this.#choice, this.#files] = [choice, choice.files];
    this.#name(choice.name, choice.bodies);
    if (warnings.length > 0) tell(warnings.join("\n\n"));
  }

  #name(name: string, bodies?: number): void {
    const builtIn = this.#choice && this.#builtIn.get(name);
    [this.#own.text, this.#list.value] = [name, builtIn ? name : ""];
    this.#bodies.value = String(bodies ?? builtIn?.bodies ?? "");
    [element("size").hidden, element("notice").hidden, element("mistake").textContent] = [!builtIn, true, ""];
    document.title = `Rockfall: ${name}`;
  }

  async #choose(bodies: number | undefined): Promise<void> {
    const choice = { name: this.#list.value, bodies, settings: [], files: new Map() };
    this.#show(choice);
    this.#closeEditor();
    element("canvas").focus();
    history.pushState(null, "", await writeAddress(choice));
  }

  #closeEditor(): void {
    [element("editor").hidden, element("edit").ariaExpanded, this.#editor.value] = [true, "false", ""];
  }

  #toggleEditor(): void {
    const opens = Boolean(element("editor").hidden);
    if (opens && this.#editor.value === "") {
      if (!this.#choice) throw new Error("A snapshot has no text to edit. Choose a scene first.");
      const text = ownText(this.#choice) ?? wholeText(this.#choice);
      if (text.length > MAX_EDITED_LENGTH)
        throw new Error("This scene's text is too long to edit here. Choose fewer bodies.");
      this.#editor.value = text;
    }
    [element("editor").hidden, element("edit").ariaExpanded] = [!opens, String(opens)];
  }

  #runText(): void {
    const files = new Map(this.#files).set(TEXT_NAME, new TextEncoder().encode(this.#editor.value));
    try {
      this.#show({ name: TEXT_NAME, settings: [], files });
    } catch (error) {
      showMistake(messageOf(error).replace(`${TEXT_NAME}: `, ""));
    }
  }

  /** One of the files is a scene, a model or a snapshot, and the others are what it names. */
  async #open(picked: File[]): Promise<void> {
    if (picked.length === 0) return;
    const read = async (file: File) => [file.name, new Uint8Array(await file.arrayBuffer())] as const;
    const files = new Map(await Promise.all(picked.map(read)));
    const names = [...files.keys()];
    const [name, other] =
      [SCENE_FILE, MODEL_FILE].map((kind) => names.filter((own) => kind.test(own))).find((found) => found.length) ?? [];
    if (other) throw new Error(`Both ${name} and ${other} could be the scene. Open one, with the files that it names.`);
    if (name) {
      const choice = { name, settings: [], files };
      try {
        this.#show(choice);
        this.#closeEditor();
      } catch (error) {
        const text = ownText(choice);
        if (text === undefined || text.length > MAX_EDITED_LENGTH) throw error;
        this.#closeEditor();
        [this.#editor.value, this.#files] = [text, files];
        this.#toggleEditor();
        showMistake(messageOf(error));
      }
    } else if (names.length === 1 && !PART_FILE.test(names[0])) {
      this.#viewer.resume(names[0], files.get(names[0])!);
      if ((await this.#settled()).name !== names[0]) return;
      this.#choice = undefined;
      this.#closeEditor();
      this.#name(names[0]);
    } else {
      throw new Error("Open a scene file (.json) or a model together with the meshes and tables that it names.");
    }
  }

  async #settled(): Promise<{ name: string; step: number }> {
    for (;;) {
      await pause(50);
      const { name, step, loading } = this.#viewer.status();
      if (!loading) return { name, step };
    }
  }

  async #save(): Promise<void> {
    if ((await this.#settled()).name === "") throw new Error("There is no scene to save yet.");
    this.#viewer.requestSnapshot();
    for (;;) {
      const { name, step, failure } = this.#viewer.status();
      const snapshot = this.#viewer.takeSnapshot();
      if (snapshot) return download(`${name.replace(/\.\w+$/, "")}-${step}.snapshot`, snapshot);
      if (failure !== undefined) return;
      await pause(50);
    }
  }

  async #share(): Promise<void> {
    const choice = this.#choice;
    if (!choice) throw new Error("An address cannot hold a snapshot. Send its file instead.");
    const [own, changed] = this.#viewer.settings().map((text): Record<string, unknown> => JSON.parse(text).settings);
    const values = Object.keys({ ...own, ...changed }).map((key) => [
      key,
      ...[own, changed].map((all) => JSON.stringify(all[key] ?? null)),
    ]);
    const changes = values.filter(([, before, now]) => before !== now).map(([key, , now]) => `${key}=${now}`);
    let text = choice.files.size === 0 ? undefined : (choice.files.size === 1 && ownText(choice)) || wholeText(choice);
    let settings = [...choice.settings, ...changes];
    // A change cannot take a key away, so then the scene is written out with the panel's settings.
    if (changes.some((change) => change.endsWith("=null"))) {
      [text, settings] = [JSON.stringify({ ...JSON.parse(wholeText(choice)), settings: changed }), []];
    }
    const { friction, restitution } = this.#viewer.status();
    history.replaceState(
      null,
      "",
      await writeAddress({ ...choice, settings, materials: { friction, restitution } }, text),
    );
    const isCopied = await navigator.clipboard.writeText(location.href).then(
      () => true,
      () => false,
    );
    tell(
      `${isCopied ? "The page's address has been copied. It" : "The page's address"} holds this scene and its settings.`,
    );
  }
}
