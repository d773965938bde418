import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "prefer-const": ["error", { destructuring: "all" }],
      // The type checker knows which names exist.
      "no-undef": "off",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_$" }],
      // Names and arguments from a plan must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
