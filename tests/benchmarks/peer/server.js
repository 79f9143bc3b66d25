// node server.js [FOLDER]: boardgame.io with a small dice game, in memory or in files in FOLDER.
const { FlatFile, Server } = require("boardgame.io/server");

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const eachSeat = (seats, change) =>
  Object.fromEntries(Object.entries(seats).map(([id, seat]) => [id, change(seat, id)]));

const wager = {
  name: "wager",
  minPlayers: 4,
  maxPlayers: 4,
  disableUndo: true,
  setup: ({ ctx }) => ({
    stakes: ["Hope", "Despair", "Faith", "Doubt", "Honour", "Shame"].map((name) => ({ name, value: 10 })),
    deck: [...Array(30).keys()],
    seats: eachSeat({ ...ctx.playOrder }, (_, id) => ({
      won: 0,
      purse: { fate: 10, life: 3, favours: 0 },
      aim: +id,
      cards: [30, 34, 38].map((card) => card + +id),
      faces: [],
    })),
  }),
  moves: {
    throw: {
      client: false,
      move: ({ G, playerID, random }) => {
        G.seats[playerID].faces = random.D6(5);
      },
    },
    keep: ({ G, playerID, events }) => {
      const seat = G.seats[playerID];
      seat.won += sum(seat.faces);
      G.stakes[seat.aim].value += 1;
      events.endTurn();
    },
  },
  playerView: ({ G, playerID }) => ({
    stakes: G.stakes,
    seats: eachSeat(G.seats, (seat, id) => (id === playerID ? seat : { won: seat.won, purse: seat.purse })),
  }),
};

const [folder] = process.argv.slice(2);
const db = folder && new FlatFile({ dir: folder, logging: false });
Server({ games: [wager], db, origins: [] })
  .run({ port: { host: "127.0.0.1", port: 0 } })
  .then(({ appServer }) => {
    // Every two minutes the store would read all its files, and crash on one that is half written.
    if (db) require("node-persist").stopExpiredKeysInterval();
    console.log(`port ${appServer.address().port}`);
  });
