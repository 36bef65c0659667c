// The server holds all the state. The page asks for it often while work is running, and now and then otherwise.

import { remembered } from "./dom.js";

const listeners = [];
let timer;
let asked = 0;
let shown = 0;

export let state;
export const chosenColumns = remembered("columns");
export const onState = (listener) => listeners.push(listener);
export const isRunning = (step) => Boolean(state.tasks[step]?.isRunning);

export async function send(path, options) {
  let answer;
  try {
    answer = await (await fetch(`app/${path}`, { method: "POST", ...options })).json();
  } catch (error) {
    if (error.name === "AbortError") throw error;
    answer = { error: { code: "no_server", message: "The server does not answer. Is aspectlite serve still running?" } };
  }
  if (answer.error) throw Object.assign(new Error(answer.error.message), { code: answer.error.code });
  return answer;
}

export const call = (action, fields = {}, signal) => send(action, { body: JSON.stringify(fields), signal });

/** For an action that is answered with the state. */
export async function act(action, fields) {
  clearTimeout(timer);
  const turn = ++asked;
  try {
    const answer = await call(action, fields);
    if (turn < shown) return;
    [state, shown] = [answer, turn];
    for (const listener of listeners) listener();
  } finally {
    const isBusy = state && Object.keys(state.tasks).some(isRunning);
    clearTimeout(timer);
    timer = setTimeout(refresh, isBusy ? 300 : 3000);
  }
}

export const refresh = () => act("state");
export const start = (step) => act("start", { step, chosen: chosenColumns.get() ?? {} });

let lastChange = Promise.resolve();

/** Runs changes one after another, so that quick keys are saved in their order, and scoring follows an edit. */
export const inTurn = (change) => (lastChange = lastChange.catch(() => {}).then(change));

const begun = {};

/** Starts a step once for each `reason`, so that one which fails or is cancelled does not start over and over. */
export function startFor(step, reason) {
  if (isRunning(step) || begun[step] === reason) return;
  begun[step] = reason;
  start(step);
}

export const allowAgain = (step) => delete begun[step];
