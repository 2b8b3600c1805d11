import js from "@eslint/js";

export default [
  { ignores: ["**/vendor/"] },
  js.configs.recommended,
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      // A page's scripts share their top-level names; tsc checks that each name exists.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "max-len": ["error", 120],
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      strict: ["error", "global"],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names from a profile must stay text: use element().",
        })),
      ],
    },
  },
];
