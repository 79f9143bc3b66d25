// node driver.js PORT MATCHES SOCKETS MOVES: seats the matches, says so, and plays on a line of input.
// It then says how many bytes the moves took, both ways.
const { once } = require("events");
const { Agent } = require("http");
const { connect } = require("net");
const { io } = require("socket.io-client");

const [port, matches, sockets, moves] = process.argv.slice(2).map(Number);
const base = `http://127.0.0.1:${port}`;

const connections = [];
const agent = new Agent();
agent.createConnection = (options) => connections[connections.push(connect(options.port, options.host)) - 1];
const carried = () => connections.reduce((bytes, c) => bytes + c.bytesRead + c.bytesWritten, 0);

async function post(path, body) {
  const reply = await fetch(`${base}/games/wager/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!reply.ok) throw Error(await reply.text());
  return reply.json();
}

async function seat() {
  const { matchID: id } = await post("create", { numPlayers: 4 });
  const match = { id, credentials: [], sockets: [] };
  for (const playerID of ["0", "1", "2", "3"]) {
    const { playerCredentials } = await post(`${id}/join`, { playerID, playerName: `P${playerID}` });
    match.credentials.push(playerCredentials);
  }
  for (let player = 0; player < sockets; player++) {
    const socket = io(`${base}/wager`, { transports: ["websocket"], forceNew: true, agent });
    for (const failure of ["connect_error", "disconnect"]) socket.on(failure, () => process.exit(1));
    socket.emit("sync", id, `${player}`, match.credentials[player], 4);
    match.state = await new Promise((got) => socket.once("sync", (_, { state }) => got(state)));
    match.sockets.push(socket);
  }
  return match;
}

async function play({ id, credentials, sockets, state }) {
  for (let move = 0; move < moves; move++) {
    const playerID = state.ctx.currentPlayer;
    const updates = sockets.map((s) => new Promise((got) => s.once("update", (_, next) => got(next))));
    const payload = { type: move % 2 ? "keep" : "throw", args: [], playerID, credentials: credentials[playerID] };
    sockets[playerID % sockets.length].emit("update", { type: "MAKE_MOVE", payload }, state._stateID, id, playerID);
    [state] = await Promise.all(updates);
    if (state._stateID !== move + 1) throw Error(`move ${move + 1} led to state ${state._stateID}`);
  }
}

(async () => {
  const seated = await Promise.all(Array.from({ length: matches }, seat));
  console.log("seated");
  await once(process.stdin, "data");
  const before = carried();
  await Promise.all(seated.map(play));
  console.log(`played ${carried() - before}`);
})();
