// Posts each file to a URL, whole and in chunks, and prints the replies.
// `fetch` refuses to send Upgrade or Expect, so `http` sends those.
import { once } from "node:events";
import { createReadStream, readFileSync } from "node:fs";
import { request } from "node:http";
import { text } from "node:stream/consumers";

const [url, ...files] = process.argv.slice(2);
for (const file of files) {
  for (const body of [readFileSync(file), createReadStream(file)]) {
    const reply = await fetch(url, { method: "POST", body, duplex: "half" });
    console.log(await reply.text());
  }
  const headers = { connection: "upgrade", upgrade: "websocket", expect: "100-continue" };
  const sent = request(url, { method: "POST", headers });
  sent.on("continue", () => createReadStream(file).pipe(sent));
  const [reply] = await once(sent, "response");
  console.log(await text(reply));
}
