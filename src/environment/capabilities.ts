/** A folder that may hold a plugin and skills. */
export interface CapabilityRoot {
  id: string;
  path: string;
}

export interface TextFile {
  path: string;
  contents: string;
}

/** Manifests as raw text: reading them is the caller's job. */
export interface DiscoveredRoot extends CapabilityRoot {
  plugin: { manifest: TextFile; mcpConfig: TextFile | null; appsConfig: TextFile | null } | null;
  skills: { instructions: TextFile; metadata: TextFile | null }[];
  namespaceManifests: TextFile[];
  warnings: string[];
  error: string | null;
}
