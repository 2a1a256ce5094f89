// Times Flat-Folder's first order for layers.py: node --expose-gc layers_peer.mjs CHECKOUT
// Each line in is [path, cap in seconds], and each line out is [seconds, finished].
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { runInNewContext } from "node:vm";

const source = (name) => import(pathToFileURL(join(resolve(process.argv[2]), "src", name)));
const [{ BATCH }, { CON }, { NOTE }] = await Promise.all(["batch.js", "constraints.js", "note.js"].map(source));
console.log = () => {};
NOTE.show = false;
NOTE.start();
CON.build();

for await (const line of createInterface({ input: process.stdin })) {
    const [path, cap] = JSON.parse(line);
    globalThis.gc(); // So that no design pays for the last one's garbage.
    const cpuBefore = process.cpuUsage(), wallBefore = performance.now();
    const solve = () => BATCH.process_file(JSON.parse(readFileSync(path, "utf8")), 1);
    let finished = true;
    try {
        await runInNewContext("solve()", { solve }, { timeout: Math.ceil(1000 * cap) });
    } catch (error) {
        if (error.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
        finished = false;
    }
    const { user, system } = process.cpuUsage(cpuBefore);
    // Node compiles and collects garbage on other threads, which must not count against the peer.
    const seconds = Math.min((user + system) / 1e6, (performance.now() - wallBefore) / 1e3);
    process.stdout.write(JSON.stringify([seconds, finished]) + "\n");
}
