import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import type { Viewport } from "./geometry";

/** The part of an element's content that is in view, and a function that measures it again at once. */
export function useViewport(ref: RefObject<HTMLElement | null>): [Viewport, () => void] {
  const [viewport, setViewport] = useState({ left: 0, top: 0, width: 0, height: 0 });

  function measure(): void {
    if (!ref.current) return;
    const { scrollLeft: left, scrollTop: top, clientWidth: width, clientHeight: height } = ref.current;
    setViewport((old) => {
      const isSame = old.left === left && old.top === top && old.width === width && old.height === height;
      return isSame ? old : { left, top, width, height };
    });
  }

  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure);
    measure();
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", measure);
    };
  }, []);

  return [viewport, measure];
}
