import typescript from "typescript-eslint";

export default [
  { ignores: ["**/dist", "src/gen"] },
  ...typescript.configs.recommendedTypeChecked,
  { languageOptions: { parserOptions: { projectService: true } } },
];
