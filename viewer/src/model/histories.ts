import type { PlotNews } from "../protocol";

/** One metric of one future. */
export interface Series {
  ticks: number[];
  values: (number | null)[];
}

interface History {
  ticks: number[];
  names: string[];
  columns: (number | null)[][];
}

/** The metrics of every future. They go by name, since an edit may add some and take others away. */
export class Histories {
  private futures = new Map<number, History>();

  /** A frame names every future that there is. */
  apply(news: PlotNews[]): void {
    const before = this.futures;
    this.futures = new Map();
    for (const { future, from, names, rows } of news) {
      const history = (from > 0 && before.get(future)) || { ticks: [], names, columns: names.map(() => []) };
      for (const row of rows) {
        history.ticks.push(row[0] as number);
        history.columns.forEach((column, index) => column.push(row[index + 1] ?? null));
      }
      this.futures.set(future, history);
    }
  }

  /** By the number of each future that has this metric. */
  of(metric: string): Map<number, Series> {
    const found = new Map<number, Series>();
    for (const [future, { ticks, names, columns }] of this.futures) {
      const values = columns[names.indexOf(metric)];
      if (values) found.set(future, { ticks, values });
    }
    return found;
  }
}
