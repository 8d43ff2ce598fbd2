"use strict";
const picker = document.getElementById("card");
const site = new URL(".", location.href).href;

for (const line of document.querySelectorAll("code[data-site]")) {
  // Whatever a shell could read in the page's own address is percent-encoded.
  const plain = site.replace(/[!$&'()*;~]/g, (sign) => "%" + sign.charCodeAt(0).toString(16));
  line.textContent = line.textContent.replace(line.dataset.site, () => plain);
}

for (const button of document.querySelectorAll(".command button")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const line = button.previousElementSibling;
    getSelection().selectAllChildren(line);
    try {
      await navigator.clipboard.writeText(line.textContent);
      button.textContent = "Copied";
    } catch {
      // Pages on plain HTTP have no clipboard object.
      button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C";
    }
    setTimeout(() => { button.textContent = "Copy"; }, 2000);
  });
}

function show() {
  const gfx = picker.value;
  let found = false;
  for (const section of document.querySelectorAll("section")) {
    section.hidden = gfx !== "" && section.dataset.gfx !== gfx;
    found ||= !section.hidden;
  }
  document.getElementById("nothing").hidden = found;
  document.getElementById("wanted").textContent = gfx;
}

function follow() {
  const gfx = location.hash.slice(1);
  if (picker.value !== gfx) picker.value = gfx;
  if (picker.selectedIndex < 0) picker.value = "";
  show();
}

picker.addEventListener("change", () => { location.hash = picker.value; show(); });
addEventListener("hashchange", follow);
document.getElementById("picker").hidden = false;
follow();
