// What every component uses. Strings become text nodes, so users' words are never read as markup.

function make(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.map((each) => `ssvq-${each}`));
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-") || key === "role") element.setAttribute(key, value);
    else element[key] = value;
  }
  fill(element, ...children);
  return element;
}

function fill(element, ...children) {
  element.replaceChildren(...children.filter(Boolean));
}

// Calls an endpoint of the server. A failure is thrown as an Error whose message is for the curator.
async function call(address, action = "") {
  const response = await fetch(`${address}?action=${action}`, { method: "POST" }).catch(() => {
    throw new Error("ssvq cannot be reached. Is it still running?");
  });
  if (response.ok) return response;
  const ours = response.headers.get("content-type")?.startsWith("text/plain");
  throw new Error(ours ? await response.text() : `The server answered ${response.status}.`);
}

// Streamlit calls a component's function again whenever its data change. This keeps one object for
// each place on the page, so that typed text, focus and scrolling are left alone.
function component(Kind) {
  return (streamlit) => {
    const parent = streamlit.parentElement;
    if (!parent.ssvq) parent.append((parent.ssvq = new Kind()).element);
    Object.assign(parent.ssvq, { streamlit, data: streamlit.data }).update();
  };
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

