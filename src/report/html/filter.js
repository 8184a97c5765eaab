const form = document.getElementById("filter");
const rows = [...document.querySelectorAll("#results tbody tr")];

function filter() {
  const words = form.elements.text.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    row.hidden = !form.elements[row.dataset.verdict].checked || !words.every(word => text.includes(word));
    const section = document.getElementById(row.dataset.section);
    if (section) section.hidden = row.hidden;
  }
  document.getElementById("nothing").hidden = rows.some(row => !row.hidden);
}

form.addEventListener("input", filter);
form.addEventListener("submit", event => event.preventDefault());
form.elements.text.value ||= new URLSearchParams(location.search).get("filter") ?? "";
filter();
