// Trains, predicts and exports with openapi-fetch, and prints what came back.

import createClient from "openapi-fetch";
import type { paths } from "./gaintree.js";

declare const process: { argv: string[] };
const [baseUrl, table] = process.argv.slice(2);
const client = createClient<paths, "application/json" | "application/problem+json">({ baseUrl });

const [columns, ...rows] = table.trim().split("\n").map((line) => line.split(","));
const trained = await client.POST("/models", { body: { columns, rows, algorithm: "c45" } });
if (!trained.data || !("algorithm" in trained.data)) throw new Error(trained.error?.detail);
const path = { id: trained.data.id };

const { data } = await client.POST("/models/{id}/predict", {
  params: { path, query: { explain: true } },
  body: { rows: [{ outlook: "sunny", humidity: "high", wind: "weak" }] },
});
const scored = await client.POST("/models/{id}/predict", {
  params: { path },
  body: table,
  bodySerializer: (text) => text,
  headers: { "Content-Type": "text/csv", Accept: "application/json" },
});
const rules = await client.GET("/models/{id}/export", {
  params: { path, query: { format: "rules" } },
  parseAs: "text",
});
const absent = await client.GET("/models/{id}", { params: { path: { id: "absent" } } });

console.log(
  JSON.stringify({
    id: path.id,
    algorithm: trained.data.algorithm,
    answer: data?.predictions[0].value,
    steps: data?.predictions[0].path?.map((step) => step.condition.feature),
    scored: scored.data?.predictions.map((prediction) => prediction.value),
    rules: rules.data,
    refusal: absent.error?.status,
  }),
);
