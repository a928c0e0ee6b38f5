// Collects the unticked boxes from every note into one report, the most urgent first.
// A program is the body of an async function, and `files` is the MCP server that pawl.json names.
interface Task {
  text: string;
  due: string | undefined;
  place: string;
}

const found = await files.search_files({ path: "notes", pattern: "**/*.md" });
const paths: string[] = found.content.split("\n").filter((path) => path.endsWith(".md")).sort();

// Reads overlap, and need no approval.
const notes = await Promise.all(paths.map((path) => files.read_text_file({ path })));

const tasks: Task[] = notes.flatMap(({ content }, index) => {
  const name = paths[index].slice(paths[index].lastIndexOf("/notes/") + 1);
  return content.split("\n").flatMap((line, number) => {
    const box = /^\s*- \[ \] (.+?)(?: \(due ([\d-]+)\))?\s*$/.exec(line);
    return box ? [{ text: box[1], due: box[2], place: `${name}:${number + 1}` }] : [];
  });
});
tasks.sort((a, b) => (a.due ?? "9999").localeCompare(b.due ?? "9999"));

// The one write. The program waits here until a person approves it, in this process or in a later one.
const lines = tasks.map(({ text, due, place }) => `- ${due ?? "no date"}: ${text} (${place})`);
await files.write_file({ path: "open-tasks.md", content: `# Open tasks\n\n${lines.join("\n")}\n` });

return `Wrote ${tasks.length} open tasks from ${paths.length} notes to examples/open-tasks/open-tasks.md`;
