/** The header of mock-model.mjs lists the kinds of step. */
export type Step = Record<string, unknown>;

export interface MockRequest {
  /** Milliseconds since the mock started. */
  ms: number;
  url: string;
  hasKey: boolean;
  /** All but those that carry the key. */
  headers: Record<string, string>;
  /** Null for a side request that takes no step. */
  api?: "anthropic" | "openai" | "chat" | "gemini" | null;
  body?: Record<string, unknown>;
}

export interface Mock {
  url: string;
  port: number;
  requests: MockRequest[];
  close(): Promise<void>;
}

export function startMock(script: readonly Step[], options?: { port?: number; log?: string }): Promise<Mock>;
