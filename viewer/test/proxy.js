// A reverse proxy on loopback, which shows a viewer under a prefix as Jupyter and Open OnDemand do.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";

/**
 * `strips` takes the prefix off before passing a request on. `keepsHost` passes on the browser's Host, and not the
 * viewer's. Set `target` to the viewer's port. `strays` lists what was asked for outside the prefix.
 */
export async function startProxy({ prefix, strips, keepsHost }) {
  const proxy = { target: 0, strays: [] };
  const sockets = new Set();
  const passedOn = ({ url, method, headers }) => {
    if (!url.startsWith(prefix)) proxy.strays.push(url);
    const path = strips ? url.slice(prefix.length) : url;
    const host = keepsHost ? headers.host : `127.0.0.1:${proxy.target}`;
    return { host: "127.0.0.1", port: proxy.target, path, method, headers: { ...headers, host } };
  };

  const server = createServer((incoming, outgoing) => {
    const onward = request(passedOn(incoming), (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers);
      answer.pipe(outgoing);
    });
    onward.on("error", () => outgoing.destroy());
    incoming.pipe(onward);
  });
  server.on("connection", (socket) => sockets.add(socket));
  server.on("upgrade", (incoming, socket) => {
    const { host, port, path, headers } = passedOn(incoming);
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const onward = connect(port, host);
    sockets.add(onward);
    onward.write(`GET ${path} HTTP/1.1\r\n${lines.join("")}\r\n`);
    onward.on("error", () => socket.destroy());
    socket.on("error", () => onward.destroy());
    socket.pipe(onward).pipe(socket);
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  proxy.url = `http://127.0.0.1:${server.address().port}${prefix}/`;
  proxy.stop = () => {
    for (const socket of sockets) socket.destroy();
    server.close();
  };
  return proxy;
}

/** A port that was free a moment ago. A viewer with a public URL does not print its own. */
export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
