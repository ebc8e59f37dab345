const collator = new Intl.Collator("en", { numeric: true });
const asNumber = (text) => parseFloat(text.replace("−", "-").replaceAll(",", ""));

for (const heading of document.querySelectorAll(".data th")) {
  heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = heading.closest("table").tBodies[0];
    const compare = heading.matches(".number") ? (a, b) => asNumber(a) - asNumber(b) : collator.compare;
    const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
    // Empty cells stay last in either direction.
    rows.sort(([a], [b]) => (a && b ? sign * compare(a, b) : !a - !b));
    body.append(...rows.map(([, row]) => row));
  });
}

for (const box of document.querySelectorAll(".counts input")) {
  box.addEventListener("change", () => {
    for (const row of document.querySelectorAll(`[data-verdict="${box.value}"]`)) row.hidden = !box.checked;
  });
}

const sample = document.getElementById("sample");
sample?.addEventListener("click", (event) => event.target.closest(".long div")?.classList.toggle("unfolded"));
sample?.addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  const rows = [...sample.querySelector("tbody").rows];
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  sample.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} shown`;
});
