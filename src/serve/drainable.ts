import type { Server } from "node:http";
import { Server as NetServer, type Socket } from "node:net";

/** Returns a function that stops listening, lets every reply go out whole, and closes each connection. */
export function drainable(server: Server): () => Promise<void> {
  const requestsOn = new Map<Socket, number>();
  let draining = false;
  server.on("connection", (socket) => {
    requestsOn.set(socket, 0);
    socket.once("close", () => requestsOn.delete(socket));
  });
  server.on("request", ({ socket }, response) => {
    requestsOn.set(socket, (requestsOn.get(socket) ?? 0) + 1);
    response.once("close", () => {
      const count = requestsOn.get(socket);
      if (count === undefined) return;
      requestsOn.set(socket, count - 1);
      if (draining && count === 1) socket.destroySoon();
    });
  });
  return () => {
    draining = true;
    for (const [socket, count] of requestsOn) if (count === 0) socket.destroySoon();
    // http's own close() cuts off a large reply that is written but not yet sent.
    const stopped = new Promise((resolve) => NetServer.prototype.close.call(server, resolve));
    return stopped.then(() => void server.close());
  };
}
