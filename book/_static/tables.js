// On a phone each row of a prose table is a card, and its cells need their columns' names.
document.addEventListener("DOMContentLoaded", () => {
  for (const table of document.querySelectorAll("table.table")) {
    table.classList.add("cards");
    const names = [...table.querySelectorAll("thead th")].map((cell) => cell.textContent.trim());
    if (names.length < 3) continue;
    for (const cell of table.querySelectorAll("tbody td + td")) {
      cell.dataset.column = names[cell.cellIndex];
      cell.classList.toggle("blank", !cell.textContent.trim());
    }
  }
});
