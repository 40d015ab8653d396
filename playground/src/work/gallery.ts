// The models of examples/.

import type { ModelFile } from "./project";

export interface Example extends ModelFile {
  title: string;
  notice: string;
}

/** In the order to show them. An example that is not here follows, introduced by its own opening comment. */
const CAPTIONS: Record<string, [title: string, notice: string]> = {
  "request_broker.pml": ["Request broker", "Requests go down with a connection, and only the latest is sent again."],
  "peterson.pml": ["Peterson's lock", "Everything holds. Swap the loop's first two assignments, and it does not."],
  "philosophers.pml": ["Dining philosophers", "Everyone takes the left fork and waits for the right one."],
  "alternating_bit.pml": ["Alternating bit", "One lost acknowledgement, and the sender repeats itself for ever."],
  "leader_election.pml": ["Leader election", "Two nodes share a number, and each takes the other's for its own."],
  "fairness.pml": ["Fairness", "The worker could always move and never does. Switch weak fairness on."],
  "elevator.pml": ["Elevator", "The car never stops moving, yet the top floor starves. Fairness is no cure."],
  "telephone.pml": ["Telephone switch", "A caller who heard the busy tone hangs up, and cuts off another call."],
  "plant_operator.pml": ["Plant operator", "Two steps of a procedure are swapped, and a pump starts while it is open."],
  "philosophers_once.pml": ["A needle in a haystack", "One meal hides the deadlock. Define N=24 and try the EDA."],
  "shared_printer.fts": ["Shared printer", "A fair transition system, in which a clerk starves. Define FIXED."],
  "bakery.fts": ["Bakery algorithm", "The tickets grow without bound, yet mutual exclusion is proved, with no hints."],
  "peterson.fts": ["Peterson, with a proof", "A finite model. Choose the CEGAR engine to get the invariant behind it."],
  "driver_lock.fts": ["Driver's lock", "Choose CEGAR with only the given predicates, and watch a spurious path go."],
  "robot.fts": ["Braking robot", "Real numbers. It never hits the wall, but it may stop closer than it should."],
  "sign.fts": ["Abstraction by sign", "A handful of abstract states stand for infinitely many. Try CEGAR, unrefined."],
  "parity.fts": ["Abstraction by parity", "However many beans are in the urn, the last one is white."],
  "counters.pml": ["Free-running counters", "Billions of states, so no search ends. The prover knows how they wrap."],
  "vending_machine.aut": [
    "Vending machine",
    "A labelled graph, not Promela. Once out of beans, a refund leaves it stuck.",
  ],
};

const texts = import.meta.glob<string>("../../../examples/*.{pml,aut,fts}", {
  query: "?raw",
  import: "default",
  eager: true,
});

function describe([path, text]: [string, string]): Example {
  const name = path.replace(/.*\//, "");
  const [title, notice] = CAPTIONS[name] ?? [name, /^(?:\/\*|%) (.*)/.exec(text)?.[1] ?? ""];
  return { name, text, title, notice };
}

const order = Object.keys(CAPTIONS);
const rank = ({ name }: Example) => (order.includes(name) ? order.indexOf(name) : order.length);

export const examples = Object.entries(texts)
  .map(describe)
  .sort((a, b) => rank(a) - rank(b));

export const BLANK: ModelFile = {
  name: "model.pml",
  text: 'active proctype main()\n{\n    printf("hello\\n")\n}\n',
};

export const BLANK_FTS: ModelFile = {
  name: "model.fts",
  text: `Transition System counter

local n : nat where n = 0

Transition add Just:
  enable n < 10
  assign n := n + 2

Invariant even: n mod 2 = 0
Property ends: <> (n = 10)
`,
};
