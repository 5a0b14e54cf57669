// The page's elements and its messages. Text always goes in as `textContent`, so it never becomes markup.

export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function tell(message: string): void {
  element("message").textContent = message;
  element("notice").hidden = false;
  element("dismiss").onclick = () => (element("notice").hidden = true);
}

/** Shows why the page cannot go on, and offers to load it again. */
export function stop(message: string): void {
  tell(message);
  element("progress").hidden = true;
  element("dismiss").textContent = "Reload";
  element("dismiss").onclick = () => location.reload();
  document
    .querySelectorAll<HTMLButtonElement>("header :is(button, select, input), #run")
    .forEach((control) => (control.disabled = true));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Wraps a handler, so that its error is shown. */
export function guarded<T>(handler: (event: T) => unknown): (event: T) => Promise<void> {
  return async (event) => {
    try {
      await handler(event);
    } catch (error) {
      tell(messageOf(error));
    }
  };
}

/** Shows a mistake under the editor, and puts the cursor at the line and the column that it names. */
export function showMistake(message: string): void {
  element("mistake").textContent = message;
  const [, line, column] = /line (\d+) column (\d+)/.exec(message)?.map(Number) ?? [];
  if (line === undefined) return;
  const editor = element<HTMLTextAreaElement>("text");
  const lines = editor.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, own) => sum + own.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(start, start + Math.min(Math.max(column, 1), lines[line - 1]?.length ?? 0));
  editor.scrollTop = ((line - 1) / lines.length) * editor.scrollHeight - editor.clientHeight / 2;
}

export function download(name: string, bytes: Uint8Array): void {
  const link = document.createElement("a");
  [link.href, link.download] = [URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>])), name];
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
