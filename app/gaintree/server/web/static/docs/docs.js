// The docs page: Swagger UI, with long lists of parameters folded.

const SHOWN = 3;

/** Puts a switch before the rest of a long list. The style sheet hides the rows after it. */
const foldedRows = (Row, { React, specSelectors }) => (props) => {
  const h = React.createElement;
  const path = props.specPath.toJS();
  const more = specSelectors.specJson().getIn(path.slice(0, -1)).size - SHOWN;
  if (Number(path.at(-1)) !== SHOWN || more <= SHOWN) return h(Row, props);
  const label = h("label", null, h("input", { type: "checkbox" }), ` Show ${more} more options`);
  const toggle = h("tr", { className: "more-parameters" }, h("td", { colSpan: 2 }, label));
  return h(React.Fragment, null, toggle, h(Row, props));
};

/** Swagger UI would carry a chosen file over to another type of body, and show it as text. */
const freshBody = (setContentType, { oas3Actions }) => (choice) => {
  const { pathMethod } = choice;
  oas3Actions.setRetainRequestBodyValueFlag({ value: false, pathMethod });
  oas3Actions.setRequestBodyValue({ value: undefined, pathMethod });
  return setContentType(choice);
};

const spec = await (await fetch("openapi.json")).json();
// Behind a proxy, only the browser is sure to know the path's prefix.
spec.servers = [{ url: new URL(".", location).href.slice(0, -1) }];

SwaggerUIBundle({
  spec,
  dom_id: "#docs",
  deepLinking: true,
  validatorUrl: null,
  syntaxHighlight: false, // it makes a long reply, or a dozen examples, slow to show
  defaultModelsExpandDepth: 0,
  plugins: [
    () => ({
      wrapComponents: { parameterRow: foldedRows },
      statePlugins: { oas3: { wrapActions: { setRequestContentType: freshBody } } },
    }),
  ],
});
