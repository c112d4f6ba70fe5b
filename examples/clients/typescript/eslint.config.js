import typescript from "typescript-eslint";

export default [...typescript.configs.recommendedTypeChecked, { languageOptions: { parserOptions: { projectService: true } } }];
