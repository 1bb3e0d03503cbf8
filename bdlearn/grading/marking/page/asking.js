// Ask the server. Whatever goes wrong becomes an error in words for the instructor.
import { store, stored } from "./storage.js";

const PATIENCE = 30_000; // milliseconds
const NO_SERVER =
  `bdlearn mark is not answering. Start it again with --port ${location.port}, ` +
  "and open its new address in this browser.";
const RESTARTED =
  "bdlearn mark was restarted. Open its new address in this browser: what you have typed is kept.";

store("token", location.pathname); // a tab left from before a restart picks it up

export async function ask(action, question) {
  const request = { method: "POST", body: JSON.stringify(question), signal: AbortSignal.timeout(PATIENCE) };
  let response;
  try {
    response = await fetch(stored("token") + action, request);
  } catch {
    throw new Error(NO_SERVER);
  }
  if (response.status === 403) {
    throw new Error(RESTARTED);
  }
  history.replaceState(null, "", stored("token")); // so that a reload works after a restart
  const reply = await response.json();
  if (reply.error) {
    // The words are meant for the command line. The page tries again by itself.
    throw new Error(reply.error.replace(/ and run again| Run again\./, ""));
  }
  return reply;
}
