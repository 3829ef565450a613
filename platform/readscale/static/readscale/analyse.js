// Rescores the text in place: after a pause in typing, on a changed option, and on a dropped document.

const PAUSE = 500; // milliseconds
const LIVE_CHARACTERS = 30000; // A longer text waits for the button.

const form = document.getElementById("analyse");
const { text, file } = form.elements;
const [report, trouble, status, marks] = ["report", "trouble", "status", "marks"].map((id) => document.getElementById(id));
let timer, running;
let slow = false; // A model that runs on a worker waits for the button.

async function rescore() {
  clearTimeout(timer);
  running?.abort();
  const call = (running = new AbortController());
  const body = new FormData(form);
  const cookie = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/);
  if (cookie) body.set("csrfmiddlewaretoken", cookie[1]); // A login in another tab changes it.
  file.value = "";
  report.ariaBusy = "true";
  let problem = "";
  try {
    const response = await fetch("", { method: "POST", body, signal: call.signal, headers: { Accept: "application/json" } });
    if (response.redirected || response.status === 403) problem = "Your login has expired. Log in in another tab, then press Analyse.";
    else if (response.status === 413) problem = "The file is larger than the limit of 200 MB.";
    else if (!response.ok) problem = `The server failed with status ${response.status}. Press Analyse to try again.`;
    else show(await response.json());
  } catch {
    problem = "The server cannot be reached. Your text is still here: press Analyse to try again.";
  }
  if (call.signal.aborted) return;
  trouble.textContent = problem;
  trouble.hidden = !problem;
  report.ariaBusy = String(Boolean(problem));
}

function show(answer) {
  report.innerHTML = answer.report; // The server's template has escaped the text.
  status.textContent = answer.status;
  if (answer.opened !== null) text.value = answer.opened;
  slow = Boolean(answer.slow);
  if (form.elements.job) timer = setTimeout(rescore, PAUSE);
  else marks.hidden = !report.querySelector("#losses");
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  rescore();
});
form.addEventListener("change", (event) => {
  if (event.target !== text && (text.value || file.files.length)) rescore();
});
text.addEventListener("input", () => {
  clearTimeout(timer);
  running?.abort();
  report.ariaBusy = "true";
  if (form.elements.job || (!slow && text.value.length <= LIVE_CHARACTERS)) timer = setTimeout(rescore, PAUSE);
});

report.addEventListener("click", (event) => {
  const sentence = event.target.closest(".sentence");
  if (!sentence || !getSelection().isCollapsed) return;
  // Offsets count code points, and a text area counts UTF-16 units.
  const points = Array.from(text.value);
  const [start, end] = [sentence.dataset.start, sentence.dataset.end].map((at) => points.slice(0, at).join("").length);
  text.setSelectionRange(start, start); // Focusing scrolls to a caret, but not to a selection.
  text.focus();
  text.setSelectionRange(start, end);
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.parentElement.classList.toggle("dropping", type === "dragover");
    if (type === "drop") {
      file.files = event.dataTransfer.files;
      rescore();
    }
  });
}
