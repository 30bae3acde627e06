// Keeps the project in this browser's own storage, and hands it to a server session that asks.

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function store(mode) {
  const opening = indexedDB.open("linkedvae", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("work");
  return (await done(opening)).transaction("work", mode).objectStore("work");
}

let answered, saved;

export default ({ data, setTriggerValue, parentElement }) => {
  const report = (text) => (parentElement.querySelector("small").textContent = text);
  const unable = () => void report("This browser will not store your work. Save the project to keep it.");
  if (data.asking && data.asking !== answered) {
    answered = data.asking;
    store("readonly")
      .then((work) => done(work.get("project")))
      .catch(unable)
      .then((project) => setTriggerValue("found", { project: project ?? "" }));
  }
  if (data.project && data.project !== saved) {
    saved = data.project;
    report("Saving…");
    store("readwrite")
      .then((work) => done(work.put(data.project, "project")))
      .then(() => report("Saved in this browser."), unable);
  }
};
