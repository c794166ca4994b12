import { render } from "preact";
import { App } from "./App";
import { startSession } from "./lib/session";
import "./styles/app.css";

void startSession();
render(<App />, document.body);
