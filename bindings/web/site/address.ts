// The page's address, which holds the scene and its settings. They come after the `#`, so no server sees them.

/** The name under which a scene's text is loaded. */
export const TEXT_NAME = "scene.json";
/** An address must not be able to fill the memory. */
const MAX_TEXT_BYTES = 20_000_000;

export interface Choice {
  /** A built-in scene's name, or the path of one of the `files`. */
  name: string;
  bodies?: number;
  /** Each is `KEY=VALUE`. */
  settings: string[];
  files: Map<string, Uint8Array<ArrayBuffer>>;
  /** What the panel gives every body in place of its own. */
  materials?: Materials;
}

export interface Materials {
  friction?: number;
  restitution?: number;
}

function numberAt(keys: URLSearchParams, key: keyof Materials): number | undefined {
  const text = keys.get(key);
  if (text === null) return undefined;
  if (text.trim() === "" || !Number.isFinite(Number(text)))
    throw new Error(`The address has \`${text}\` as its ${key}.`);
  return Number(text);
}

async function through(
  bytes: Uint8Array<ArrayBuffer>,
  codec: GenericTransformStream,
): Promise<Uint8Array<ArrayBuffer>> {
  let length = 0;
  const limit = new TransformStream<Uint8Array>({
    transform(chunk, stream) {
      if ((length += chunk.length) > MAX_TEXT_BYTES) throw new Error("the scene is too long for an address");
      stream.enqueue(chunk);
    },
  });
  return new Uint8Array(
    await new Response(new Blob([bytes]).stream().pipeThrough(codec).pipeThrough(limit)).arrayBuffer(),
  );
}

export async function readAddress(hash: string): Promise<Choice & { paused: boolean }> {
  const keys = new URLSearchParams(hash.slice(1));
  const [text, bodies, files] = [keys.get("text"), keys.get("bodies"), new Map()];
  if (bodies !== null && !/^\d{1,9}$/.test(bodies))
    throw new Error(`The address has \`${bodies}\` as its number of bodies.`);
  if (text !== null) {
    try {
      const packed = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (byte) =>
        byte.charCodeAt(0),
      );
      files.set(TEXT_NAME, await through(packed, new DecompressionStream("deflate")));
    } catch {
      throw new Error("The scene in this address cannot be read. The address may have been cut short.");
    }
  }
  const name = text === null ? (keys.get("scene") ?? "tower") : TEXT_NAME;
  return {
    name,
    bodies: bodies === null ? undefined : Number(bodies),
    settings: keys.getAll("set"),
    files,
    materials: { friction: numberAt(keys, "friction"), restitution: numberAt(keys, "restitution") },
    paused: keys.has("paused"),
  };
}

/** `text` is the scene file, unless the scene is built in. */
export async function writeAddress({ name, bodies, settings, materials = {} }: Choice, text?: string): Promise<string> {
  const keys = new URLSearchParams();
  if (text === undefined) {
    keys.set("scene", name);
    if (bodies !== undefined) keys.set("bodies", String(bodies));
  } else {
    const packed = await through(new TextEncoder().encode(text), new CompressionStream("deflate"));
    const base64 = btoa(Array.from(packed, (byte) => String.fromCharCode(byte)).join(""));
    keys.set("text", base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""));
  }
  settings.forEach((setting) => keys.append("set", setting));
  for (const [key, value] of Object.entries(materials)) {
    // The value is an `f32`, whose further digits say nothing.
    if (value !== undefined) keys.set(key, String(Number(value.toPrecision(7))));
  }
  return `#${keys}`;
}
