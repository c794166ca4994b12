import { Dialog } from "./parts/Dialog";

const KEYS: [keys: string[], effect: string][] = [
  [["1", "2", "3", "4", "5"], "Queue, nodes, plan, usage, health"],
  [["/"], "Search"],
  [["j", "k"], "Next or previous job"],
  [["↑", "↓", "←", "→"], "Move among jobs or nodes"],
  [["Enter"], "Open the job or node"],
  [["Esc"], "Clear, close or go back"],
  [["m"], "Only my jobs"],
  [["t"], "Light or dark"],
  [["?"], "This list"],
];

export function Shortcuts({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl class="shortcuts">
        {KEYS.map(([keys, effect]) => (
          <div key={effect}>
            <dt>{effect}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
      <footer>
        <button type="button" class="button" onClick={onClose}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}
