// The docs page: Swagger UI, with long lists of parameters folded.

const SHOWN_PARAMETERS = 3;

// These two are wrappers: each takes one of Swagger UI's parts, and gives its replacement.

/** Puts a switch before the rest of a long list. The style sheet hides the rows after it. */
function withFoldingSwitch(ParameterRow, { React, specSelectors }) {
  const { createElement, Fragment } = React;
  return function FoldingRow(props) {
    const row = createElement(ParameterRow, props);
    const path = props.specPath.toJS(); // to the list of parameters, and then this one's index
    const parameters = specSelectors.specJson().getIn(path.slice(0, -1));
    const foldedCount = parameters.size - SHOWN_PARAMETERS;
    const isFirstFolded = Number(path.at(-1)) === SHOWN_PARAMETERS;
    const isWorthFolding = foldedCount > SHOWN_PARAMETERS;
    if (!isFirstFolded || !isWorthFolding) return row;
    const checkbox = createElement("input", { type: "checkbox" });
    const label = createElement("label", null, checkbox, ` Show ${foldedCount} more options`);
    const cell = createElement("td", { colSpan: 2 }, label);
    const switchRow = createElement("tr", { className: "more-parameters" }, cell);
    return createElement(Fragment, null, switchRow, row);
  };
}

/** Swagger UI would carry a chosen file over to another type of body, and show it as text. */
function withBodyCleared(setContentType, { oas3Actions }) {
  return function clearBodyAndSetContentType(choice) {
    const { pathMethod } = choice;
    oas3Actions.setRetainRequestBodyValueFlag({ value: false, pathMethod });
    oas3Actions.setRequestBodyValue({ value: undefined, pathMethod });
    return setContentType(choice);
  };
}

const response = await fetch("openapi.json");
const spec = await response.json();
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
      wrapComponents: { parameterRow: withFoldingSwitch },
      statePlugins: { oas3: { wrapActions: { setRequestContentType: withBodyCleared } } },
    }),
  ],
});
