// Whatever a model or a user wrote reaches the page only as a text node.
const byId = (id) => document.getElementById(id);
const viewer = document.querySelector("dialog");
let data, offered, chosen, place;

async function unpack() {
  const bytes = Uint8Array.from(atob(byId("episodes").textContent), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), { className });
  children.flat().forEach((child) => made.append(child));
  return made;
}

const isClosed = (episode) => episode.tags.includes("shift:closed");
const wordsOf = (text) => text.split(/([\p{L}\p{N}_]+(?:\.\d+)?)/u);
const linesOf = (episode, role) =>
  episode.turns.filter(([r]) => r === role).flatMap(([, at]) => data.texts[at].split("\n"));

// Marks the words that are missing from the most similar line on the other side.
function marked(line, others) {
  if (others.includes(line)) return [line];
  const words = wordsOf(line);
  const shared = (known) => words.filter((word, at) => at % 2 && known.has(word)).length;
  const nearest = others
    .map((other) => new Set(wordsOf(other)))
    .reduce((best, known) => (shared(known) > shared(best) ? known : best), new Set());
  if (!shared(nearest)) return [element("mark", "", line)];
  return words.map((word) => (nearest.has(word) || !word.trim() ? word : element("mark", "", word)));
}

function turn(role, text, other) {
  const others = other && linesOf(other, role);
  const lines = text.split("\n");
  const written = (some) =>
    element("pre", role, element("small", "", role),
      some.flatMap((line) => [...(others ? marked(line, others) : [line]), "\n"]));
  if (role !== "prompt") return [written(text ? lines : ["(empty)"])];
  const changed = others ? lines.filter((line) => !others.includes(line)) : [];
  const whole = element("details", "", element("summary", "", "The whole prompt"), written(lines));
  return changed.length ? [whole, written(changed)] : [whole];
}

function column(episode, other) {
  return element("section", "",
    element("h3", "", `${episode.well ? "✓" : episode.tags.includes("unjudged") ? "?" : "✗"} ${episode.title}`),
    element("p", "", `${episode.task}: ${episode.verdict}`),
    episode.turns.flatMap(([role, at]) => turn(role, data.texts[at], other)));
}

function show(at) {
  place = at;
  const episode = chosen[at];
  // In a comparison, each episode brings its own twin.
  const twin = episode?.twin ?? (episode && !isClosed(episode) &&
    data.episodes.find((other) => isClosed(other) && other.task === episode.task));
  const sides = twin ? [column(twin, episode), column(episode, twin)]
    : [episode ? column(episode) : element("p", "", "There is no such episode.")];
  byId("pair").replaceChildren(...sides);
  byId("place").textContent = episode ? `${at + 1} of ${chosen.length}` : "";
  byId("previous").disabled = at === 0;
  byId("next").disabled = at + 1 >= chosen.length;
  viewer.scrollTop = 0;
  if (episode) address(`#${encodeURIComponent(addressOf(episode))}`);
}

const addressOf = (episode) => [episode.shift, episode.variant, episode.task].join(":");

// A page in a sandboxed frame has no address of its own.
function address(hash) {
  if (location.protocol !== "about:") history.replaceState(null, "", hash || location.pathname);
}

function filter() {
  const ending = byId("ending").value, words = byId("words").value.toLowerCase();
  const says = (episode) =>
    [episode.task, episode.verdict, ...episode.turns.filter(([role]) => role !== "prompt").map(([, at]) => data.texts[at])]
      .some((text) => text.toLowerCase().includes(words));
  chosen = offered.filter((episode) => (!ending || String(episode.well) === ending) && (!words || says(episode)));
  show(0);
}

function offer(title, episodes) {
  offered = episodes.sort((a, b) => a.well - b.well);
  byId("viewing").textContent = title;
  byId("ending").value = byId("words").value = "";
  filter();
  if (!viewer.open) viewer.showModal();
}

// "twin:SHIFT" selects the closed episodes of that shift's tasks.
function matching(tag) {
  if (!tag.startsWith("twin:")) return (episode) => episode.tags.includes(tag);
  const tasks = new Set(data.episodes.filter(matching(`shift:${tag.slice(5)}`)).map((e) => e.task));
  return (episode) => isClosed(episode) && tasks.has(episode.task);
}

for (const button of document.querySelectorAll("[data-tags]")) {
  button.onclick = async () => {
    data ??= await unpack();
    const tests = JSON.parse(button.dataset.tags).map(matching);
    offer(button.dataset.title, data.episodes.filter((episode) => tests.every((test) => test(episode))));
  };
}
byId("previous").onclick = () => show(place - 1);
byId("next").onclick = () => show(place + 1);
byId("close").onclick = () => viewer.close();
byId("ending").onchange = byId("words").oninput = filter;
byId("jump").onchange = ({ target }) => {
  show(Math.max(0, Math.min(chosen.length, Math.round(target.value)) - 1));
  target.value = "";
};
viewer.onclose = () => address("");

// An address that ends in "#SHIFT" opens that shift's episodes, and "#SHIFT:VARIANT:TASK" one of them.
async function follow(wanted) {
  if (byId(`shift:${wanted}`)) return byId(`shift:${wanted}`).querySelector("button")?.click();
  data ??= await unpack();
  const episode = data.episodes.find((each) => addressOf(each) === wanted);
  if (!episode) return;
  offer(episode.shift, data.episodes.filter(matching(`shift:${episode.shift}`)));
  show(chosen.indexOf(episode));
}
(onhashchange = () => location.hash && follow(decodeURIComponent(location.hash.slice(1))))();
