// Draws the map. The work of a frame is bounded by what can be told apart on a screen.

const MOST_LINKS_DRAWN = 900;
const MOST_LABELS = 70;
const MOST_ROUND_DOTS = 1500;
const LONGEST_LABEL = 34;

export class Painter {
  #widths = new Map();

  constructor(canvas, map, camera) {
    Object.assign(this, { canvas, map, camera, pen: canvas.getContext("2d", { alpha: false }) });
    this.readTheme();
  }

  readTheme() {
    const { color, backgroundColor, fontFamily } = getComputedStyle(this.canvas);
    const dark = Number(color.match(/\d+/)[0]) > 128;
    Object.assign(this, { ink: color, paper: backgroundColor, fontFamily });
    for (const topic of this.map.topics) {
      topic.colour = `oklch(${dark ? "0.74 0.1" : "0.62 0.11"} ${topic.hue})`;
      topic.wash = `oklch(${dark ? "0.26 0.018" : "0.955 0.018"} ${topic.hue})`;
      topic.textColour = `oklch(${dark ? "0.86 0.07" : "0.38 0.08"} ${topic.hue})`;
    }
  }

  // `selected` is the article whose links are shown, if any.
  paint(selected) {
    const { canvas, pen, camera } = this;
    const [width, height, density] = [canvas.clientWidth, canvas.clientHeight, Math.min(devicePixelRatio, 2)];
    const size = { width: Math.round(width * density), height: Math.round(height * density) };
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    pen.setTransform(density, 0, 0, density, 0, 0);
    this.#use(this.paper, 1);
    pen.fillRect(0, 0, width, height);

    const visible = this.map.byWeight.filter((article) => {
      article.left = camera.x + article.x * camera.scale;
      article.top = camera.y + article.y * camera.scale;
      article.visible = article.left > -9 && article.left < width + 9 && article.top > -9 && article.top < height + 9;
      return article.visible && article.matches;
    });
    for (const topic of this.map.topics) {
      topic.left = camera.x + topic.x * camera.scale;
      topic.top = camera.y + topic.y * camera.scale;
    }
    const links = this.#fewEnoughLinks(visible);
    if (!links) this.#bands();
    this.#discs();
    this.#links(links ?? [], selected);
    this.#dots(visible.length <= MOST_ROUND_DOTS);
    this.#labels(visible, selected);
  }

  radiusOf(article) {
    return Math.max(0.8, Math.min(this.camera.scale, 2.2) * Math.min(4.2, 1.7 + 0.45 * Math.sqrt(article.weight)));
  }

  #use(colour, alpha) {
    this.pen.fillStyle = this.pen.strokeStyle = colour;
    this.pen.globalAlpha = alpha;
  }

  #discs() {
    const { pen, camera } = this;
    for (const topic of this.map.topics) {
      pen.beginPath();
      pen.arc(topic.left, topic.top, topic.radius * camera.scale, 0, 2 * Math.PI);
      this.#use(topic.wash, 1);
      pen.fill();
    }
  }

  #line(from, to) {
    this.pen.beginPath();
    this.pen.moveTo(from.left, from.top);
    this.pen.lineTo(to.left, to.top);
    this.pen.stroke();
  }

  #fewEnoughLinks(visible) {
    if (visible.length > MOST_LINKS_DRAWN / 3) return null;
    const links = visible.flatMap((from) => from.links.filter((to) => to.visible && to.matches).map((to) => [from, to]));
    return links.length > MOST_LINKS_DRAWN ? null : links;
  }

  // From afar, the links between two topics are one band.
  #bands() {
    this.#use(this.ink, 0.08);
    for (const { from, to, share } of this.map.bands) {
      this.pen.lineWidth = 1 + 9 * share;
      this.#line(from, to);
    }
  }

  #links(links, selected) {
    const { pen } = this;
    this.#use(this.ink, links.length < 120 ? 0.14 : 0.06);
    pen.lineWidth = 1;
    for (const [from, to] of links) this.#line(from, to);
    if (!selected) return;
    this.#use(selected.topic.textColour, 0.6);
    for (const other of selected.neighbours.slice(0, MOST_LINKS_DRAWN)) this.#line(selected, other);
  }

  #dots(round) {
    const { pen } = this;
    for (const topic of this.map.topics) {
      for (const matches of [false, true]) {
        this.#use(topic.colour, matches ? 1 : 0.14);
        for (const article of topic.articles) {
          if (!article.visible || article.matches !== matches) continue;
          const radius = this.radiusOf(article);
          if (round ? !matches && radius < 2 : radius < 2.5) {
            pen.fillRect(article.left - radius, article.top - radius, 1.8 * radius, 1.8 * radius);
          } else {
            pen.beginPath();
            pen.arc(article.left, article.top, radius, 0, 2 * Math.PI);
            pen.fill();
          }
        }
      }
    }
  }

  #labels(visible, selected) {
    const { scale } = this.camera;
    const taken = [];
    const ofArticle = (article, weight, longest) =>
      this.#label(article.title, article.left, article.top + this.radiusOf(article) + 10, `${weight} 12px`, this.ink, taken, longest);
    if (selected) ofArticle(selected, 600, 80);
    for (const topic of this.map.topics.slice(0, MOST_LABELS)) {
      const reach = topic.radius * scale + 8;
      const place = (name, down, size) =>
        this.#label(name, topic.left, topic.top + down, `600 ${size}px`, topic.textColour, taken, LONGEST_LABEL);
      if (scale < 1 && reach < 45) place(topic.name.split(" & ")[0], 0, 11);
      else [-reach, reach, 0].some((down) => place(topic.name, down, 13));
    }
    const hasRoom = scale > 2.4 || visible.length < MOST_LABELS;
    const named = selected ? selected.neighbours.filter((a) => a.visible) : hasRoom ? visible : [];
    for (const article of named.slice(0, 4 * MOST_LABELS)) {
      if (taken.length < MOST_LABELS) ofArticle(article, 400, LONGEST_LABEL);
    }
  }

  // Says whether it was drawn: one that would cover another is not.
  #label(whole, left, top, font, colour, taken, longest) {
    const { pen, canvas } = this;
    if (top < 0 || top > canvas.clientHeight || left < 0 || left > canvas.clientWidth) return false;
    const text = whole.length > longest ? `${whole.slice(0, longest - 1)}…` : whole;
    const style = { font: `${font} ${this.fontFamily}`, textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3 };
    if (!this.#widths.has(font + text)) this.#widths.set(font + text, Object.assign(pen, style).measureText(text).width);
    const half = this.#widths.get(font + text) / 2 + 5;
    const centre = Math.max(half, Math.min(left, canvas.clientWidth - half));
    if (taken.some((box) => Math.abs(box.centre - centre) < box.half + half && Math.abs(box.top - top) < 17)) return false;
    taken.push({ centre, top, half });
    this.#use(this.paper, 0.85);
    Object.assign(pen, style).strokeText(text, centre, top);
    this.#use(colour, 1);
    pen.fillText(text, centre, top);
    return true;
  }
}
