// Whatever comes from a module reaches the page as a text node, never as markup.

/** How many rows or lines are drawn before the reader asks for more. */
const PAGE = 500;
const MOST_BLOCKS = 1500;
const LINES_IN_BLOCK = 8;
const LETTERS_IN_LINE = 48;
const SVG = "http://www.w3.org/2000/svg";
/** One instruction of a listing. Its strings may hold line breaks. */
const STATEMENT = /(?:"[^"\\]*(?:\\[\s\S][^"\\]*)*"|[^\n"]+)+/g;

/** @type {(node: Element, attributes: Record<string, string | number | boolean>, children: (Node | string)[]) => Element} */
const fill = (node, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
};
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);
const note = (text) => html("p", { class: "dim" }, text);
const scroller = (label, ...children) => html("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label }, ...children);
const count = (number) => (number === null ? "" : number.toLocaleString("en"));
const milliseconds = (seconds) => (seconds * 1000).toFixed(2);
const numberCell = (text) => html("td", { class: "number" }, text);

function button(label, action) {
  const node = html("button", { type: "button" }, label);
  node.addEventListener("click", () => action(node));
  return node;
}

/** Draws the first items into `container`, and returns what offers the rest. */
function paged(container, items, draw) {
  let shown = 0;
  const more = button("", show);
  function show() {
    container.append(...items.slice(shown, shown + PAGE).map(draw));
    shown += PAGE;
    more.textContent = `Show more (${count(items.length - shown)} left)`;
    more.hidden = shown >= items.length;
  }
  show();
  return more;
}

/** Marks the row that `node` is in as the only current one. */
function select(node) {
  const row = node.closest("tr");
  row.parentNode.querySelector("[aria-current]")?.removeAttribute("aria-current");
  row.setAttribute("aria-current", "true");
}

/** Lets the arrow keys go from row to row. */
function withArrows(body) {
  body.addEventListener("keydown", (event) => {
    const direction = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    const target = direction && event.target.closest("tr")[direction]?.querySelector("button");
    if (!target) return;
    event.preventDefault();
    target.focus();
    target.click();
  });
  return body;
}

const COLUMNS = [
  { title: "Module", key: (module) => module.file },
  { title: "Result", key: (module) => (module.error === null ? "written" : "failed") },
  { title: "Bytes before", key: (module) => module.before, show: count },
  { title: "Bytes after", key: (module) => module.after, show: count },
  { title: "Ratio", key: (module) => (module.after && module.before ? module.after / module.before : null), show: (ratio) => ratio?.toFixed(2) ?? "" },
  { title: "Milliseconds", key: (module) => module.seconds, show: milliseconds },
  { title: "Remarks", key: (module) => module.remarks, show: count },
];

function moduleRow(module) {
  const open = button(module.file, (node) => {
    select(node);
    showModule(module);
  });
  const result = html("td", { class: module.error === null ? "dim" : "error" }, COLUMNS[1].key(module));
  return html("tr", {}, html("td", {}, open), result, ...COLUMNS.slice(2).map(({ key, show }) => numberCell(show(key(module)))));
}

function showBatch(modules) {
  const body = withArrows(html("tbody", {}));
  const footer = html("div", {});
  const draw = () => {
    body.replaceChildren();
    footer.replaceChildren(paged(body, modules, moduleRow));
  };
  const heading = ({ title, key, show }) => {
    const sort = ({ parentNode: cell }) => {
      const sign = cell.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      cell.parentNode.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      modules.sort((a, b) => sign * ((key(a) > key(b)) - (key(a) < key(b))));
      draw();
    };
    return html("th", { scope: "col", class: show ? "number" : "" }, button(title, sort));
  };
  const table = html("table", {}, html("thead", {}, html("tr", {}, ...COLUMNS.map(heading))), body);
  draw();
  document.getElementById("batch").append(html("div", { class: "scroll" }, table, footer));
  body.querySelector("button").click();
}

function diffOf(step) {
  const title = html("h3", {}, `Step ${step.step}: ${step.pass}`);
  if (!step.diff && !step.leftOut) return [title, note("The text of the module is as it was.")];
  const kinds = { "+": "added", "-": "removed", "@": "hunk" };
  const text = html("pre", {});
  const more = paged(text, step.diff.split("\n").slice(0, -1), (line) => html("span", { class: kinds[line[0]] ?? "" }, line));
  const rest = step.leftOut ? [note(`${count(step.leftOut)} more lines are left out. --print-changed shows all.`)] : [];
  return [title, scroller("Difference", text, more), ...rest];
}

function stepsView({ steps }) {
  if (!steps.length) return note("No step ran to its end.");
  const [body, pane, footer] = [withArrows(html("tbody", {})), html("div", { id: "diff" }), html("div", {})];
  const row = (step) => {
    const open = button(step.pass, (node) => {
      select(node);
      pane.replaceChildren(...diffOf(step));
    });
    const change = step.after - step.before;
    const numbers = [milliseconds(step.seconds), count(step.after), change ? (change > 0 ? "+" : "") + count(change) : ""];
    return html("tr", {}, numberCell(String(step.step)), html("td", {}, open), ...numbers.map(numberCell));
  };
  const showsAll = html("input", { type: "checkbox" });
  const draw = () => {
    body.replaceChildren();
    footer.replaceChildren(paged(body, steps.filter((step) => step.changed || showsAll.checked), row));
    body.querySelector("button")?.click();
  };
  showsAll.checked = !steps.some((step) => step.changed);
  showsAll.addEventListener("change", draw);
  const headings = ["Step", "Pass", "ms", "Bytes", "Change"].map((title) => html("th", { scope: "col", class: title === "Pass" ? "" : "number" }, title));
  const table = html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, ...headings)), body), footer);
  const choice = html("h3", {}, html("label", {}, showsAll, " Also steps that changed nothing"));
  draw();
  return html("div", { class: "split" }, html("div", {}, choice, table), pane);
}

function remarksView({ remarks }, module) {
  if (!remarks.length) return note("No pass made a remark.");
  const draw = (remark) => {
    const kind = remark.warning ? "warning" : remark["for-host"] ? "for the host" : "remark";
    const facts = [
      remark.source && `${remark.source.file}:${remark.source.line}`,
      remark.function && `in function ${remark.function}`,
      ...Object.entries(remark.fields).map(([key, value]) => `${key} = ${value}`),
    ];
    const line = ([number, text]) => html("span", { class: number === remark.source.line ? "marked" : "" }, `${String(number).padStart(5)}  ${text}`);
    const title = html("strong", {}, `${remark.pass}: ${remark.name} (${kind})`);
    const said = html("div", {}, title, html("div", {}, remark.message), html("div", { class: "dim" }, facts.filter(Boolean).join(", ")));
    return html("div", { class: "remark" }, said, html("pre", {}, ...(remark.lines ?? []).map(line)));
  };
  const list = html("div", {});
  const rest = module.remarks > remarks.length ? [note(`${count(module.remarks - remarks.length)} more are left out. --remarks shows all.`)] : [];
  return html("div", {}, list, paged(list, remarks, draw), ...rest);
}

/** Those that have a body, each with its name and its blocks. */
function functionsOf(listing) {
  const [names, functions] = [new Map(), []];
  let blocks = [];
  for (const [text] of listing.matchAll(STATEMENT)) {
    const statement = text.trim();
    const [first, second, third] = statement.split(" ", 3);
    if (first === "OpName") names.set(second, statement.slice(statement.indexOf('"') + 1, -1).replace(/\\([\s\S])/g, "$1"));
    else if (third === "OpFunction") functions.push({ name: names.get(first) || first, blocks });
    else if (third === "OpLabel") blocks.push({ label: first, lines: [] });
    else if (first === "OpFunctionEnd") blocks = [];
    else if (first !== "OpLine" && first !== "OpNoLine") blocks.at(-1)?.lines.push(statement);
  }
  return functions.filter((found) => found.blocks.length);
}

/** Gives each block its text, its box and its successors. Blocks come in an order in which only loops lead back. */
function layOut(blocks) {
  const byLabel = new Map(blocks.map((block, index) => [block.label, { ...block, index, rank: 0 }]));
  const rows = [];
  for (const node of byLabel.values()) {
    const operands = new Set(node.lines.at(-1)?.split(" "));
    node.targets = [...operands].flatMap((operand) => byLabel.get(operand) ?? []);
    for (const target of node.targets) if (target.index > node.index) target.rank = Math.max(target.rank, node.rank + 1);
    const hidden = node.lines.length - LINES_IN_BLOCK;
    const lines = hidden > 1 ? node.lines.toSpliced(LINES_IN_BLOCK - 2, hidden, `… ${hidden} more`) : node.lines;
    node.text = [`${node.label}:`, ...lines].map((line) => (line.length > LETTERS_IN_LINE ? `${line.slice(0, LETTERS_IN_LINE - 1)}…` : line));
    node.width = 7.3 * Math.max(...node.text.map((line) => line.length)) + 16;
    node.height = 16 * node.text.length + 8;
    rows[node.rank] ??= [];
    rows[node.rank].push(node);
  }
  const widthOf = (row) => row.reduce((sum, node) => sum + node.width + 24, 0);
  const width = Math.max(...rows.map(widthOf)) + 200;
  let top = 12;
  for (const row of rows) {
    let left = (width - widthOf(row)) / 2;
    for (const node of row) {
      [node.x, node.y] = [left, top];
      left += node.width + 24;
    }
    top += Math.max(...row.map((node) => node.height)) + 32;
  }
  return { nodes: [...byLabel.values()], width, height: top };
}

/** An edge that passes rows goes round them: on the left if it leads on, and on the right if it leads back. */
function edge(from, to, width) {
  const [x, y, endX] = [from.x + from.width / 2, from.y + from.height, to.x + to.width / 2];
  const isBack = to.index <= from.index;
  const lane = 12 + 10 * (to.index % 7);
  const path = to.rank === from.rank + 1
    ? `M${x},${y} V${to.y - 24} L${endX},${to.y}`
    : `M${x},${y} v8 H${isBack ? width - lane : lane} V${to.y - 12} H${endX + (isBack ? 16 : -16)} V${to.y}`;
  return svg("path", { d: path, class: isBack ? "back" : "", "marker-end": "url(#arrow)" });
}

function graphOf({ name, blocks }) {
  if (blocks.length > MOST_BLOCKS) return note(`It has ${count(blocks.length)} blocks, too many to draw here. Try --emit-cfg.`);
  const { nodes, width, height } = layOut(blocks);
  const box = (node) => {
    const lines = node.text.map((line, at) => svg("text", { x: node.x + 8, y: node.y + 16 * (at + 1) }, line));
    const frame = svg("rect", { x: node.x, y: node.y, width: node.width, height: node.height, rx: 4 });
    return svg("g", {}, svg("title", {}, node.lines.join("\n")), frame, ...lines);
  };
  const tip = svg("path", { d: "M0,0 L6,3 L0,6 z" });
  const arrow = svg("marker", { id: "arrow", markerWidth: 6, markerHeight: 6, refX: 6, refY: 3, orient: "auto" }, tip);
  const edges = nodes.flatMap((from) => from.targets.map((to) => edge(from, to, width)));
  return svg("svg", { width, height, role: "img", "aria-label": `Control flow of ${name}` }, arrow, ...edges, ...nodes.map(box));
}

function graphView({ listing, leftOut }) {
  const functions = functionsOf(listing);
  const rest = leftOut ? [note(`The module's last ${count(leftOut)} lines are left out. A report on it alone has more room.`)] : [];
  if (!functions.length) return html("div", {}, note("There is no function to show."), ...rest);
  const choice = html("select", {}, ...functions.map(({ name, blocks }) => html("option", {}, `${name.slice(0, 100)} (blocks: ${blocks.length})`)));
  const pane = scroller("Control flow");
  const draw = () => pane.replaceChildren(graphOf(functions[choice.selectedIndex]));
  choice.addEventListener("change", draw);
  draw();
  return html("div", {}, html("h3", {}, html("label", {}, "After the last step, function ", choice)), pane, ...rest);
}

const VIEWS = { Steps: stepsView, Remarks: remarksView, "Control flow": graphView };
let currentView = "Steps";

function showModule(module) {
  const details = JSON.parse(module.element.nextElementSibling.textContent);
  const [tabs, pane] = [html("nav", { "aria-label": "Views" }), html("div", { id: "view" })];
  const open = (name) => {
    currentView = name;
    for (const tab of tabs.children) tab.setAttribute("aria-pressed", String(tab.textContent === name));
    pane.replaceChildren(VIEWS[name](details, module));
  };
  tabs.append(...Object.keys(VIEWS).map((name) => button(name, () => open(name))));
  open(currentView);
  const failure = module.error === null ? [] : [html("p", { class: "error" }, module.error)];
  document.getElementById("module").replaceChildren(html("h2", {}, module.file), ...failure, tabs, pane);
}

function main() {
  const modules = [...document.querySelectorAll("script.summary")].map((element) => ({ ...JSON.parse(element.textContent), element }));
  const written = modules.filter((module) => module.error === null);
  const sum = (key) => written.reduce((total, module) => total + module[key], 0);
  document.getElementById("totals").textContent =
    `${count(written.length)} of ${count(modules.length)} written: ${count(sum("before"))} bytes became ${count(sum("after"))}, in ${milliseconds(sum("seconds"))} ms of passes`;
  if (modules.length > 1) showBatch(modules);
  else modules.forEach(showModule);
}

main();
