// Ludo RL for Unity and Godot: safe wrappers of the C library. Copy this file and the library into your project.
// It needs no unsafe code. docs/export.md says where the library goes on each platform.

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace LudoRL
{
    public enum Status { Ok, BadArgument, BadFile, Internal, IllegalMove, OtherRules }

    /// <summary>A refused call. The game and the agent stay as they were.</summary>
    public sealed class LudoException : Exception
    {
        public Status Status { get; }

        internal LudoException(Status status, string message) : base(message) { Status = status; }
    }

    /// <summary>What a move does.</summary>
    [Flags]
    public enum Tags : uint
    {
        None = 0,
        Captures = 1,
        Escapes = 2,
        Enters = 4,
        ReachesSafety = 8,
        MakesBlock = 16,
        BreaksBlock = 32,
        WalksIntoDanger = 64,
        ReachesHome = 128,
        Rebounds = 256,
        Finishes = 512,
    }

    /// <summary>How to think. Zero means the usual for each, and a level takes only a seed.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Search
    {
        /// <summary>Feeds the agent's own randomness. With 0, each call draws one.</summary>
        public ulong Seed;
        /// <summary>The rolls searched, 1 to 6.</summary>
        public int Depth;
        /// <summary>1 to 10, for choosing a move.</summary>
        public int Skill;
        /// <summary>A time limit.</summary>
        public int Milliseconds;
        readonly int reserved;
    }

    /// <summary>The rule options.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Rules
    {
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 32)]
        byte[] options;

        /// <summary>The pieces a side.</summary>
        public int Pieces => options == null ? 0 : options[0];

        /// <summary>The setting of an option, such as "teams": 0 or 1 for a switch, a count, or a named setting's number.</summary>
        public int Get(string name)
        {
            Native.Check(Native.ludo_rules_get(ref this, Native.Utf8(name), out int setting));
            return setting;
        }

        /// <summary>Reads a preset's name, a JSON object of options, or the text of a TOML file.</summary>
        public static Rules Parse(string text)
        {
            Native.Check(Native.ludo_rules_parse(Native.Utf8(text), out Rules rules));
            return rules;
        }
    }

    /// <summary>The moment before a roll. On the standard board steps are -1 yard, 0 to 50 track, 51 to 55 column and 56 home.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Position
    {
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 24)]
        sbyte[] steps;
        byte players, turn, counts, over;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 20)]
        byte[] state;

        /// <summary>Takes the steps of each seat's pieces. Game.Position checks that they can arise.</summary>
        public Position(int[][] pieces, int turn, int sixes = 0, int tries = 0)
        {
            if (pieces == null || pieces.Length > 6 || Array.Exists(pieces, side => side == null || side.Length > 4))
                throw new LudoException(Status.BadArgument, "a position has up to six seats of up to four steps");
            // A piece that is left out must not pass for one on step 0.
            steps = Array.ConvertAll(new int[24], _ => sbyte.MinValue);
            for (int seat = 0; seat < pieces.Length; seat++)
                for (int piece = 0; piece < pieces[seat].Length; piece++)
                    steps[4 * seat + piece] = (sbyte)Within(pieces[seat][piece], -5, 109, "a step");
            players = (byte)pieces.Length;
            this.turn = (byte)Within(turn, 0, 5, "the turn");
            counts = over = 0;
            state = new byte[20];
            this = With("sixes", 0, sixes).With("tries", 0, tries);
        }

        public int Players => players;
        /// <summary>The seat to roll; once the game is over, the seat that ended it.</summary>
        public int Turn => turn;
        public int Sixes => Get("sixes");
        public int Tries => Get("tries");
        /// <summary>Under Parchís, 10 or 20 that the mover must play in place of a roll; otherwise 0.</summary>
        public int Bonus => Get("bonus");
        public bool IsOver => over != 0;

        /// <summary>What it remembers under a name: a number of the mover's, or of a seat. A mark is 0 or 1, and null is -1.</summary>
        public int Get(string name, int seat = 0)
        {
            Native.Check(Native.ludo_position_get(ref this, Native.Utf8(name), seat, out int value));
            return value;
        }

        /// <summary>The same position with another such value.</summary>
        public Position With(string name, int seat, int value)
        {
            Position changed = this;
            Native.Check(Native.ludo_position_set(ref changed, Native.Utf8(name), seat, value));
            return changed;
        }

        public int Step(int seat, int piece) => steps[4 * Within(seat, 0, players - 1, "a seat") + Within(piece, 0, 3, "a piece")];

        internal void CheckPieces(int count)
        {
            for (int seat = 0; seat < players; seat++)
                if (steps[4 * seat + count - 1] == sbyte.MinValue)
                    throw new LudoException(Status.BadArgument, $"seat {seat} needs {count} steps under these rules");
        }

        internal static int Within(int value, int lowest, int highest, string name)
        {
            if (value >= lowest && value <= highest) return value;
            throw new LudoException(Status.BadArgument, $"{name} is {lowest} to {highest}, not {value}");
        }
    }

    /// <summary>A legal move.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Move
    {
        /// <summary>The position after.</summary>
        public Position Position;
        public byte Piece;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 6)]
        byte[] captured;

        public bool Captures(int seat, int piece) => (captured[Position.Within(seat, 0, 5, "a seat")] >> piece & 1) != 0;
    }

    /// <summary>One legal move, judged. Chances run from 0 to 1.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Explanation
    {
        public int Piece, From, To;
        public Tags Tags;
        /// <summary>The mover's chance to win after it, and how far that is below the best move's.</summary>
        public float Win, Lost;
        /// <summary>The chance that the piece is hit if it stays, and after the move.</summary>
        public float DangerBefore, DangerAfter;
        /// <summary>The piece of the best move, or for the best move that of the runner-up; -1 if all are worth the same.</summary>
        public int ComparedWith;
        int reasonCount;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 3)]
        Reason[] reasons;

        /// <summary>What makes the better of those two moves better, the weightiest first.</summary>
        public Reason[] Reasons => Native.First(reasons, reasonCount);
    }

    /// <summary>What a reason counts, in the position after a move.</summary>
    public enum ReasonKind
    {
        Other, Finish, Capture, Rebound, Danger, ExtraRoll, Entry, Home, Column, Shelter,
        Chasers, Block, Threat, Targets, Ground, Faces, SpareRoll, Lead, Rear,
    }

    /// <summary>One way in which a move differs from the one that it is compared with.</summary>
    [StructLayout(LayoutKind.Sequential, CharSet = CharSet.Ansi)]
    public struct Reason
    {
        public ReasonKind Kind;
        /// <summary>The piece of the moving side that it is about, or -1.</summary>
        public int Piece;
        /// <summary>The count after this move, and after the other.</summary>
        public float Value, OtherValue;
        /// <summary>The same in English, going on from "This move".</summary>
        [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 128)]
        public string Words;
    }

    /// <summary>A move that was not the best. Number counts the game's rolls from 0.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Mistake
    {
        public int Number, Roll, Played, Best;
        public float Lost;
    }

    /// <summary>How one side played.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct SideReview
    {
        public int Choices, Mistakes;
        public float Lost, Accuracy, Luck;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 8)]
        Mistake[] worst;

        /// <summary>Up to eight, the worst first.</summary>
        public Mistake[] Worst => Native.First(worst, Math.Min(Mistakes, 8));
    }

    /// <summary>A trained evaluator or a level. Calls from several threads take turns.</summary>
    public sealed class Agent : IDisposable
    {
        internal readonly Native.AgentHandle Handle;

        /// <summary>The rules that an evaluator was trained under; classic for a level.</summary>
        public Rules Rules { get; }
        /// <summary>The only player count that an evaluator plays; 0 for a level.</summary>
        public int Players { get; }

        Agent(Status status, Native.AgentHandle handle)
        {
            Native.Check(status);
            Handle = handle;
            Native.Check(Native.ludo_agent_info(handle, out Native.AgentInfo info));
            Rules = info.Rules;
            Players = info.Players;
        }

        /// <summary>Loads the bytes of a .safetensors file from `ludo export`.</summary>
        public static Agent Load(byte[] file) =>
            new Agent(Native.ludo_agent_load(file, (UIntPtr)(file?.Length ?? 0), out Native.AgentHandle handle), handle);

        /// <summary>A baseline, such as "easy" or "expert".</summary>
        public static Agent Level(string name) =>
            new Agent(Native.ludo_agent_named(Native.Utf8(name), out Native.AgentHandle handle), handle);

        /// <summary>Lets an evaluator play rules that it was not trained for. Without this such a game gives OtherRules.</summary>
        public void AllowRules(Rules rules)
        {
            lock (Handle) Native.Check(Native.ludo_agent_allow_rules(Handle, ref rules));
        }

        public void Dispose() => Handle.Dispose();
    }

    /// <summary>One game: its rules, its position and the rolls so far. You roll the die.</summary>
    public sealed class Game : IDisposable
    {
        static readonly Random seeds = new Random();
        readonly Native.GameHandle handle;

        public Game(Rules rules, int players, int starter = 0) =>
            Native.Check(Native.ludo_game_new(ref rules, players, starter, out handle));

        /// <summary>Reads a game record, and checks every move.</summary>
        public Game(string record) => Native.Check(Native.ludo_game_read(Native.Utf8(record), out handle));

        /// <summary>Roll `number` of our own die for `seed`, for games that can be repeated.</summary>
        public static int Roll(ulong seed, ulong number)
        {
            Native.Check(Native.ludo_roll(seed, number, out int roll));
            return roll;
        }

        /// <summary>Setting it forgets the rolls so far: for an engine that keeps its own board.</summary>
        public Position Position
        {
            get
            {
                Position position;
                lock (handle) Native.Check(Native.ludo_game_position(handle, out position));
                return position;
            }
            set
            {
                Rules rules;
                lock (handle) Native.Check(Native.ludo_game_rules(handle, out rules));
                value.CheckPieces(rules.Pieces);
                lock (handle) Native.Check(Native.ludo_game_set_position(handle, ref value));
            }
        }

        public bool IsOver => Position.IsOver;

        public Move[] Moves(int roll)
        {
            Native.Moves moves;
            lock (handle) Native.Check(Native.ludo_game_moves(handle, roll, out moves));
            return Native.First(moves.All, moves.Count);
        }

        /// <summary>Plays `roll` with `piece`, or with null passes a roll that no piece can play.</summary>
        public void Play(int roll, int? piece)
        {
            int number = piece.HasValue ? Position.Within(piece.Value, 0, 3, "a piece") : -1;
            lock (handle) Native.Check(Native.ludo_game_play(handle, roll, number));
        }

        public void Undo()
        {
            lock (handle) Native.Check(Native.ludo_game_undo(handle));
        }

        /// <summary>The piece that `agent` would move, or null if none can. It does not play it.</summary>
        public int? Choose(Agent agent, int roll, Search search = default(Search))
        {
            int piece;
            if (search.Seed == 0) lock (seeds) search.Seed = (ulong)seeds.Next();
            lock (handle) lock (Of(agent)) Native.Check(Native.ludo_game_choose(handle, agent.Handle, roll, ref search, out piece));
            return piece < 0 ? (int?)null : piece;
        }

        /// <summary>Each seat's chance to win, before the side to move rolls.</summary>
        public float[] Evaluate(Agent agent, Search search = default(Search))
        {
            var chances = new float[6];
            lock (handle) lock (Of(agent)) Native.Check(Native.ludo_game_evaluate(handle, agent.Handle, ref search, chances));
            return Array.FindAll(chances, chance => chance >= 0);
        }

        /// <summary>What each legal move with `roll` is worth and does.</summary>
        public Explanation[] Explain(Agent agent, int roll, Search search = default(Search))
        {
            Native.Explanations moves;
            lock (handle) lock (Of(agent)) Native.Check(Native.ludo_game_explain(handle, agent.Handle, roll, ref search, out moves));
            return Native.First(moves.All, moves.Count);
        }

        /// <summary>Each seat's mistakes and luck so far.</summary>
        public SideReview[] Review(Agent agent, Search search = default(Search))
        {
            Native.Review review;
            lock (handle) lock (Of(agent)) Native.Check(Native.ludo_game_review(handle, agent.Handle, ref search, out review));
            return Native.First(review.Sides, review.Players);
        }

        /// <summary>The game so far as one line, which `ludo analyse` and the board read.</summary>
        public string ToRecord()
        {
            lock (handle)
            {
                Native.Check(Native.ludo_game_record(handle, out IntPtr text));
                string record = Native.Text(text);
                GC.KeepAlive(handle);
                return record;
            }
        }

        /// <summary>The step of a piece on `square` of your own ring, where its side enters on `startSquare`.</summary>
        public int StepAt(int square, int startSquare, bool areReversed = false)
        {
            int step;
            lock (handle) Native.Check(Native.ludo_game_step_at(handle, square, startSquare, areReversed ? 1 : 0, out step));
            return step;
        }

        public void Dispose() => handle.Dispose();

        static object Of(Agent agent) => agent?.Handle ?? throw new LudoException(Status.BadArgument, "the agent is null");
    }

    /// <summary>The declarations of ludo.h.</summary>
    static class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "ludo_c";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

        internal sealed class AgentHandle : SafeHandle
        {
            public AgentHandle() : base(IntPtr.Zero, true) { }
            public override bool IsInvalid => handle == IntPtr.Zero;
            protected override bool ReleaseHandle() { ludo_agent_free(handle); return true; }
        }

        internal sealed class GameHandle : SafeHandle
        {
            public GameHandle() : base(IntPtr.Zero, true) { }
            public override bool IsInvalid => handle == IntPtr.Zero;
            protected override bool ReleaseHandle() { ludo_game_free(handle); return true; }
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct AgentInfo
        {
            public Rules Rules;
            public byte Players;
            [MarshalAs(UnmanagedType.ByValArray, SizeConst = 31)] public byte[] Version;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Moves
        {
            public byte Count;
            [MarshalAs(UnmanagedType.ByValArray, SizeConst = 4)] public Move[] All;
            public Position Pass;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Explanations
        {
            public int Count;
            [MarshalAs(UnmanagedType.ByValArray, SizeConst = 4)] public Explanation[] All;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Review
        {
            public int Players;
            [MarshalAs(UnmanagedType.ByValArray, SizeConst = 6)] public SideReview[] Sides;
        }

        internal static void Check(Status status)
        {
            if (status != Status.Ok) throw new LudoException(status, Text(ludo_last_error()));
        }

        internal static T[] First<T>(T[] all, int count)
        {
            Array.Resize(ref all, count);
            return all;
        }

        internal static byte[] Utf8(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + "\0");

        // Marshal.PtrToStringUTF8 is missing from .NET Standard 2.0.
        internal static string Text(IntPtr text)
        {
            int length = 0;
            while (Marshal.ReadByte(text, length) != 0) length++;
            var bytes = new byte[length];
            Marshal.Copy(text, bytes, 0, length);
            return Encoding.UTF8.GetString(bytes);
        }

        // An IntPtr, because the marshaller would free a string that the library owns.
        [DllImport(Library, CallingConvention = C)] static extern IntPtr ludo_last_error();
        [DllImport(Library, CallingConvention = C)] static extern void ludo_agent_free(IntPtr agent);
        [DllImport(Library, CallingConvention = C)] static extern void ludo_game_free(IntPtr game);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_rules_parse(byte[] text, out Rules rules);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_rules_get(ref Rules rules, byte[] name, out int setting);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_position_get(ref Position position, byte[] name, int seat, out int value);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_position_set(ref Position position, byte[] name, int seat, int value);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_roll(ulong seed, ulong number, out int roll);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_agent_load(byte[] bytes, UIntPtr length, out AgentHandle agent);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_agent_named(byte[] name, out AgentHandle agent);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_agent_info(AgentHandle agent, out AgentInfo info);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_agent_allow_rules(AgentHandle agent, ref Rules rules);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_new(ref Rules rules, int players, int starter, out GameHandle game);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_read(byte[] record, out GameHandle game);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_rules(GameHandle game, out Rules rules);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_position(GameHandle game, out Position position);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_set_position(GameHandle game, ref Position position);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_moves(GameHandle game, int roll, out Moves moves);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_play(GameHandle game, int roll, int piece);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_undo(GameHandle game);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_record(GameHandle game, out IntPtr record);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_step_at(GameHandle game, int square, int startSquare, int areReversed, out int step);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_choose(GameHandle game, AgentHandle agent, int roll, ref Search search, out int piece);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_evaluate(GameHandle game, AgentHandle agent, ref Search search, [Out] float[] bySeat);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_explain(GameHandle game, AgentHandle agent, int roll, ref Search search, out Explanations moves);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status ludo_game_review(GameHandle game, AgentHandle agent, ref Search search, out Review review);
    }
}
