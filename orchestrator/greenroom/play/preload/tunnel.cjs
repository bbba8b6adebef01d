// Loaded by each Node.js process of an app under `proxy: true`. Most Node clients ignore HTTPS_PROXY, but all of
// them end in tls.connect, so this sends that through the proxy.
const net = require("node:net");
const tls = require("node:tls");
const { Duplex } = require("node:stream");

const LOCAL = ["127.0.0.1", "localhost", "::1"];
const UNKNOWN_CA = Buffer.from([21, 3, 3, 0, 2, 2, 48]); // a fatal TLS alert
const proxy = new URL(process.env.GREENROOM_PROXY_URL);
const connect = tls.connect;

// tls.connect must return at once, so the stream holds the handshake back until the proxy has agreed.
function tunnel(wire, target, distrusted) {
  const stream = new Duplex({
    construct(opened) {
      wire.on("error", (error) => stream.destroy(error));
      wire.write(`CONNECT ${target} HTTP/1.1\r\nHost: ${target}\r\n\r\n`);
      wire.on("close", () => stream.push(null));
      wire.once("data", (head) => {
        const status = head.toString("latin1").split("\r\n")[0].replace(/^\S+ /, "");
        if (!status.startsWith("200")) {
          return opened(Object.assign(new Error(`${target}: ${status}`), { code: "ECONNREFUSED" }));
        }
        wire.on("data", (chunk) => stream.push(chunk) || wire.pause());
        opened();
      });
    },
    read: () => wire.resume(),
    write: (chunk, _, done) => wire.write(chunk, done),
    final: (done) => wire.end(done),
    destroy(error, done) {
      // Node.js refuses a certificate by hanging up, which the proxy could not tell from a kill. Others say why.
      if (distrusted()) wire.write(UNKNOWN_CA);
      wire.destroy();
      done(error);
    },
  });
  return stream;
}

tls.connect = function (...given) {
  const options = Object.assign({}, ...given.filter((each) => typeof each === "object"));
  const [port, host] = given.filter((each) => typeof each === "number" || typeof each === "string");
  options.port ??= port;
  options.host ??= host ?? "localhost";
  if (options.socket || options.path || !options.port || LOCAL.includes(options.host)) {
    return connect.apply(this, given);
  }
  const wire = net.connect(Number(proxy.port), proxy.hostname);
  const target = `${net.isIPv6(options.host) ? `[${options.host}]` : options.host}:${options.port}`;
  const secured = given.find((each) => typeof each === "function");
  let accepted = false;
  const stream = tunnel(wire, target, () => !accepted && socket?.authorizationError);
  var socket = connect({ ...options, socket: stream }, secured); // `var`, since connect may throw
  socket.once("secureConnect", () => (accepted = true));
  // An idle connection in a pool must not keep a job from exiting.
  socket.ref = () => (wire.ref(), socket);
  socket.unref = () => (wire.unref(), socket);
  return socket;
};
require("node:module").syncBuiltinESMExports();
