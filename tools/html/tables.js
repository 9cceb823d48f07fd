// A short table, and a tree table that holds only the rows in view.

function table(headings, rows, attributes = {}) {
  return html("table", attributes,
    html("thead", {}, html("tr", {}, headings.map((text) => html("th", {}, text)))),
    html("tbody", {}, rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell))))));
}

class TreeTable {
  static rowHeight = 24;
  static rowsDrawn = 40;

  /** A column has a `heading`, a `value` to sort by, a way to `spell` it, and perhaps a `tone`. */
  constructor(regions, roots, columns) {
    this.regions = regions;
    this.roots = roots;
    const hasValues = (column) => regions.some((region) => column.value(region) != null);
    this.columns = [{ heading: "region", value: nameOf }, ...columns.filter(hasValues)];
    this.open = new Set(regions.length <= 200 ? regions : roots);
    this.matches = null;

    this.headings = this.columns.map((column, index) =>
      html("th", {}, html("button", { onclick: () => this.sortBy(index) }, column.heading)));
    this.body = html("tbody");
    this.table = html("table", { class: "tree", role: "presentation" },
      html("thead", {}, html("tr", { role: "row" }, this.headings)), this.body);
    for (const heading of this.headings) heading.role = "columnheader";
    this.scroller = html("div", {
      class: "scroller", role: "treegrid", "aria-label": "Regions", tabindex: 0,
      onscroll: () => this.draw(), onkeydown: onKeys(this.keys()),
    }, this.table);
    this.status = html("span", { class: "faint", role: "status" });
    this.input = html("input", {
      type: "search", placeholder: "Search", "aria-label": "Search regions",
      oninput: () => this.search(this.input.value),
    });
    this.element = [html("div", { class: "controls" }, this.input, this.status), this.scroller];
    this.search("");
    selection.watch((region) => this.reveal(region));
  }

  keys() {
    const step = (rows) => () => {
      const index = Math.min(Math.max(this.rows.indexOf(selection.region) + rows, 0), this.rows.length - 1);
      if (index >= 0) selection.choose(this.rows[index]);
    };
    const sideways = (open, onward) => () => {
      const region = selection.region;
      if (region?.children.length && this.open.has(region) !== open) this.toggle(region);
      else if (region) onward(region);
    };
    return {
      ArrowDown: step(1), ArrowUp: step(-1), PageDown: step(15), PageUp: step(-15),
      End: step(Infinity), Home: step(-Infinity),
      ArrowRight: sideways(true, (region) => region.children.length && step(1)()),
      ArrowLeft: sideways(false, (region) => region.above && selection.choose(region.above)),
      Enter: () => selection.region && this.toggle(selection.region),
      "/": () => this.input.focus(),
    };
  }

  toggle(region) {
    if (!this.open.delete(region)) this.open.add(region);
    this.list();
  }

  sortBy(index) {
    const rising = this.headings[index].ariaSort ? this.headings[index].ariaSort === "descending" : index === 0;
    for (const heading of this.headings) heading.ariaSort = null;
    this.headings[index].ariaSort = rising ? "ascending" : "descending";
    const values = this.regions.map((region) => this.columns[index].value(region) ?? -Infinity);
    this.order = ({ id: a }, { id: b }) => (rising ? 1 : -1) * ((values[a] > values[b]) - (values[a] < values[b]));
    this.list();
  }

  /** Shows the regions whose names hold `text`, and the paths to them. */
  search(text) {
    const wanted = text.trim().toLowerCase();
    const found = this.regions.filter((region) => region.name.toLowerCase().includes(wanted));
    this.matches = wanted ? new Set() : null;
    for (let region of wanted ? found : []) {
      for (; region && !this.matches.has(region); region = region.above) {
        this.matches.add(region);
        if (region.above) this.open.add(region.above);
      }
    }
    this.status.textContent = `${wanted ? `${asCount(found.length)} of ` : ""}${asCount(this.regions.length)} regions`;
    this.scroller.scrollTop = 0;
    this.list();
  }

  list() {
    this.rows = [];
    const pending = [];
    const add = (siblings) => {
      const shown = siblings.filter((region) => this.matches?.has(region) ?? true);
      if (this.order) shown.sort(this.order);
      while (shown.length) pending.push(shown.pop());
    };
    for (add(this.roots); pending.length; ) {
      const region = pending.pop();
      this.rows.push(region);
      if (this.open.has(region)) add(region.children);
    }
    this.scroller.ariaRowCount = this.rows.length + 1;
    this.draw();
  }

  reveal(region) {
    const closed = lineage(region.above).filter((each) => !this.open.has(each));
    for (const each of closed) this.open.add(each);
    if (closed.length) this.list();
    const top = this.rows.indexOf(region) * TreeTable.rowHeight;
    const view = this.scroller.clientHeight - 2 * TreeTable.rowHeight - 2;
    if (top >= 0) this.scroller.scrollTop = Math.min(top, Math.max(this.scroller.scrollTop, top - view));
    this.draw();
  }

  draw() {
    const { rowHeight, rowsDrawn } = TreeTable;
    const wanted = Math.floor(this.scroller.scrollTop / rowHeight) - 10;
    const first = Math.max(Math.min(wanted, this.rows.length - rowsDrawn), 0);
    const drawn = this.rows.slice(first, first + rowsDrawn);
    this.body.replaceChildren(...drawn.map((region, index) => this.row(region, first + index)));
    this.table.style.marginBlock = `${first * rowHeight}px ${(this.rows.length - first - drawn.length) * rowHeight}px`;
    this.scroller.setAttribute("aria-activedescendant", drawn.includes(selection.region) ? `row-${selection.region.id}` : "");
  }

  row(region, index) {
    const open = region.children.length ? this.open.has(region) : null;
    const toggle = html("span", {
      class: "toggle", "aria-hidden": true, style: `margin-left: ${14 * Math.min(region.depth, 20)}px`,
      onclick: () => this.toggle(region),
    }, open == null ? "" : open ? "▾" : "▸");
    const cell = (attributes, ...content) => html("td", { role: "gridcell", ...attributes }, content);
    return html("tr", {
      id: `row-${region.id}`, role: "row", "aria-rowindex": index + 2, "aria-level": region.depth + 1,
      "aria-expanded": open, "aria-selected": region === selection.region,
      onclick: () => selection.choose(region),
    }, cell({ title: nameOf(region) }, toggle, nameOf(region)), this.columns.slice(1).map((column) =>
      cell({ class: column.tone?.(region) }, column.spell(column.value(region), region))));
  }
}
