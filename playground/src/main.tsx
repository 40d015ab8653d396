import "./styles/index.css";

import { render } from "preact";

import { analyseAsYouType } from "./state/analysis";
import { openLink } from "./state/sharing";
import { attempt } from "./state/view";
import { openLast } from "./state/workspace";
import { App } from "./ui/App";

openLast();
analyseAsYouType();
attempt(openLink());
addEventListener("hashchange", () => attempt(openLink()));
render(<App />, document.getElementById("app") ?? document.body);
