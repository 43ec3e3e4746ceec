export interface Panel {
  title: string;
  bars: { label: string; value: number; text: string; ours: boolean }[];
}

const [LABELS, PANEL, BAR, ROW, TOP] = [190, 220, 150, 28, 40];

/** Panels of horizontal bars side by side, which share the first one's labels. It reads on a light or a dark page. */
export function barChart(panels: Panel[]): string {
  const [width, height] = [LABELS + PANEL * panels.length, TOP + ROW * panels[0]!.bars.length + 8];
  const text = (x: number, y: number, content: string, more = '') => `<text x="${x}" y="${y}"${more}>${content}</text>`;
  const shapes = panels.flatMap(({ title, bars }, column) => {
    const [x, most] = [LABELS + PANEL * column, Math.max(...bars.map((bar) => bar.value))];
    return [
      text(x, 24, title, ' font-weight="600"'),
      ...bars.flatMap((bar, row) => {
        const [y, length] = [TOP + ROW * row, Math.max(1, Math.round((BAR * bar.value) / most))];
        return [
          ...(column === 0 ? [text(x - 10, y + 14, bar.label, ' text-anchor="end"')] : []),
          `<rect x="${x}" y="${y}" width="${length}" height="18" rx="2" fill="${bar.ours ? '#2563eb' : '#9ca3af'}"/>`,
          text(x + length + 6, y + 14, bar.text),
        ];
      }),
    ];
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" font-family="system-ui, sans-serif" font-size="12" fill="#1f2937">
<title>${panels.map((panel) => panel.title).join('; ')}</title>
<rect width="100%" height="100%" rx="6" fill="#fff"/>
${shapes.join('\n')}
</svg>
`;
}
