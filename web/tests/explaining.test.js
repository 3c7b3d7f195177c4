import { boardTests, launch } from "./browser.js";
import { explainingTests } from "./explaining.js";

explainingTests(await boardTests(await launch()));
