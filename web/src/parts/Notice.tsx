// What stands in the place of content that is absent.
import type { ComponentChildren } from "preact";
import type { ApiError } from "../lib/api";
import type { Resource } from "../lib/resource";
import { Icon, type IconName } from "./Icon";

interface NoticeProps {
  icon?: IconName;
  title: string;
  children?: ComponentChildren;
}

export function Notice({ icon = "empty", title, children }: NoticeProps) {
  return (
    <div class="notice" role={icon === "alert" ? "alert" : "status"}>
      <Icon name={icon} />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export const Loading = () => <div class="loading" role="status" aria-label="Loading" />;

export function Failure({ error, what, retry }: { error: ApiError; what: string; retry: () => void }) {
  if (error.status === 403) return <Notice icon="lock" title={`You may not see ${what}`} />;
  return (
    <Notice icon="alert" title={`Could not load ${what}`}>
      <p>{error.message}</p>
      <button type="button" class="button" onClick={retry}>
        Try again
      </button>
    </Notice>
  );
}

interface LoadedProps<T> {
  resource: Resource<T>;
  what: string;
  children: (data: T) => ComponentChildren;
}

/** While the controller is away, what it said last stays. */
export function Loaded<T>({ resource: { data, error, refresh }, what, children }: LoadedProps<T>) {
  if (error && (data === undefined || error.status !== 0)) return <Failure error={error} what={what} retry={refresh} />;
  return data === undefined ? <Loading /> : <>{children(data)}</>;
}
