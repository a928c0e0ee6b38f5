import { describeArtifactStore } from "./artifact-store.suite.ts";
import { createMemoryArtifactStore } from "./memory.ts";

describeArtifactStore("the memory artifact store", () => createMemoryArtifactStore());
